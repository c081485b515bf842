//! Links against a prebuilt DuckDB, since compiling it takes over an hour of CPU time.
//!
//! The library comes from `DUCKDB_LIB_DIR`, or else is fetched once into a per-user folder that
//! outlives the checkout, so a binary from `cargo install` still finds it.
//!
//! It also hashes the source, by which workers tell jobs of another build.

use std::env;
use std::error::Error;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{self, Command};

use sha2::{Digest, Sha256};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The release of DuckDB's npm packages that matches the `duckdb` crate.
const RELEASE: &str = "2.0.0-r.1";

/// One platform's prebuilt library.
struct Prebuilt {
    package: &'static str,
    sha256: &'static str,
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=DUCKDB_LIB_DIR");
    println!("cargo::rerun-if-changed=src");
    let os = target("OS");
    if os != "linux" {
        println!("cargo::error=Strata runs only on Linux, and this build is for {os}.");
        return;
    }
    let mut hasher = Sha256::new();
    match hash_tree(Path::new("src"), &mut hasher) {
        Ok(()) => println!("cargo::rustc-env=STRATA_SOURCE={:.12x}", hasher.finalize()),
        Err(cause) => println!("cargo::error=cannot read the source: {cause}"),
    }
    if env::var_os("CARGO_FEATURE_BUNDLED").is_some() {
        return;
    }
    match library_folder() {
        Ok(folder) => {
            let folder = folder.display();
            println!("cargo::rustc-link-search=native={folder}");
            // The first path serves the release archive, which carries the library in `lib/`.
            println!("cargo::rustc-link-arg=-Wl,-rpath,$ORIGIN/../lib");
            println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
        }
        Err(cause) => println!(
            "cargo::error=no DuckDB library: {cause}. Set DUCKDB_LIB_DIR to a \
             folder with DuckDB 2.0's libduckdb.so, or compile it with `--features bundled`."
        ),
    }
}

fn target(aspect: &str) -> String {
    env::var(format!("CARGO_CFG_TARGET_{aspect}")).unwrap_or_default()
}

fn hash_tree(path: &Path, hasher: &mut Sha256) -> io::Result<()> {
    if path.is_file() {
        return io::copy(&mut File::open(path)?, hasher).map(drop);
    }
    let mut entries =
        fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    // An editor's hidden files are no part of the source.
    entries.retain(|entry| {
        !entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    });
    entries.sort();
    entries.iter().try_for_each(|entry| hash_tree(entry, hasher))
}

fn library_folder() -> Result<PathBuf> {
    if let Some(folder) = env::var_os("DUCKDB_LIB_DIR") {
        return Ok(folder.into());
    }
    let prebuilt = prebuilt()?;
    let folder = data_home()?.join("strata-duckdb").join(format!("{}-{RELEASE}", prebuilt.package));
    let library = folder.join("libduckdb.so");
    if !library.exists() {
        // Builds may run side by side, so each fetches apart and renames into place.
        let staging = folder.join(format!("fetch-{}", process::id()));
        fs::create_dir_all(&staging)?;
        let fetched = fetch(&prebuilt, &staging).and_then(|file| {
            // Whoever passes the library on must pass on its licence.
            fs::rename(file.with_file_name("LICENSE"), folder.join("LICENSE"))?;
            Ok(fs::rename(file, &library)?)
        });
        fs::remove_dir_all(&staging)?;
        fetched?;
    }
    Ok(folder)
}

fn prebuilt() -> Result<Prebuilt> {
    let (arch, libc) = (target("ARCH"), target("ENV"));
    match (arch.as_str(), libc.as_str()) {
        ("x86_64", "gnu") => Ok(Prebuilt {
            package: "node-bindings-linux-x64",
            sha256: "1f425596ada498cf1703d98768ba833d79254394c3581e5022b270ec7c2dee07",
        }),
        ("aarch64", "gnu") => Ok(Prebuilt {
            package: "node-bindings-linux-arm64",
            sha256: "e81ab176315947cc2000328571cf372f07071bb472f6d54abf8e61c530be4624",
        }),
        _ => Err(format!("the prebuilt ones are for x86_64 and aarch64 with glibc, and this build is for {arch} with {libc}").into()),
    }
}

fn data_home() -> Result<PathBuf> {
    env::var_os("XDG_DATA_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".local/share")))
        .ok_or_else(|| "there is no home folder to keep it in".into())
}

/// Unpacks the library under `staging` and verifies it.
fn fetch(prebuilt: &Prebuilt, staging: &Path) -> Result<PathBuf> {
    let package = prebuilt.package;
    run(staging, "npm", &["pack", "--silent", &format!("@duckdb/{package}@{RELEASE}")])?;
    run(staging, "tar", &["xzf", &format!("duckdb-{package}-{RELEASE}.tgz")])?;

    let library = staging.join("package/libduckdb.so");
    let mut hasher = Sha256::new();
    io::copy(&mut File::open(&library)?, &mut hasher)?;
    if format!("{:x}", hasher.finalize()) != prebuilt.sha256 {
        return Err(format!("the library in {package} does not match its pinned checksum").into());
    }
    Ok(library)
}

fn run(folder: &Path, program: &str, args: &[&str]) -> Result<()> {
    let output =
        Command::new(program).args(args).current_dir(folder).output().map_err(|cause| {
            format!("{program} is needed to fetch it, and cannot be run ({cause})")
        })?;
    if output.status.success() {
        Ok(())
    } else {
        let said = String::from_utf8_lossy(&output.stderr).replace('\n', " ");
        Err(format!("`{program} {}` failed: {said}", args.join(" ")).into())
    }
}
