//! The catalog's file: creating, migrating and copying it, and reading it without write access.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant, UNIX_EPOCH};

use rusqlite::backup::Backup;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};
use rustix::fs::{Access, access};
use url::Url;

use super::{Catalog, CatalogConnection, Tx, transact};
use crate::child::failpoint;
use crate::model::activity::Mode;
use crate::model::ids::digest;
use crate::store::locks::{Lock, LockTable};
use crate::store::{Result, StoreError, WAREHOUSE_FILE, files};

/// Each entry takes the catalog from the format before it. The format version is their count.
const MIGRATIONS: [&str; 6] = [
    include_str!("migrations/1.sql"),
    include_str!("migrations/2.sql"),
    include_str!("migrations/3.sql"),
    include_str!("migrations/4.sql"),
    include_str!("migrations/5.sql"),
    include_str!("migrations/6.sql"),
];

/// Transactions take milliseconds, so only a stopped process makes another wait this long.
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);
/// For the log, its index and a few records.
const ROOM_TO_OPEN: u64 = 256 << 10;
/// SQLite's writer locks this byte of the log's index.
const WRITER_BYTE: u64 = 120;
/// A mirror's copy fails if the file's last writer comes or goes at that moment.
const COPY_ATTEMPTS: usize = 5;

impl Catalog {
    /// Creates or migrates it as needed. A newer format is refused untouched.
    pub fn open(file: &Path) -> Result<Self> {
        // In this order, since a new knowledgebase gets its catalog first.
        if file.with_file_name(WAREHOUSE_FILE).exists() && files::size(file) == 0 {
            let cause =
                "it is missing, and the warehouse is of no use without it; restore a backup";
            return Err(StoreError::File { file: file.to_owned(), cause: cause.to_owned() });
        }
        create(file).and_then(|()| check_writable(file)).map_err(StoreError::at(file))?;
        let identity = identity(file)?;
        let connection = connect(file, &identity).map_err(naming(file))?;
        Ok(Self { link: Mutex::new(CatalogConnection { connection, mirror: None }), identity })
    }

    /// As [`Self::open`], but a user who may not write the file gets a copy in memory, which follows
    /// the file. SQLite would otherwise leave files of that user's beside it, and lock the owner out.
    /// So does anyone on a full disk, where those files cannot be made.
    pub fn look(file: &Path) -> Result<Self> {
        let has_room = || files::free_space(file).is_none_or(|free| free >= ROOM_TO_OPEN);
        if !file.exists() || check_writable(file).is_ok() && has_room() {
            return Self::open(file);
        }
        let mirror = Some(Mirror { file: file.to_owned(), seen: None, refreshes: 0 });
        let link = CatalogConnection { connection: Connection::open_in_memory()?, mirror };
        Ok(Self { link: Mutex::new(link), identity: identity(file)? })
    }

    /// The process that is writing to the catalog in `file`, which all other writers wait for.
    pub fn writer(file: &Path, locks: &LockTable) -> Option<u32> {
        let on_index = locks.on(&file.with_extension("sqlite-shm"));
        let writes = |lock: &&Lock| lock.mode == Mode::Write && lock.bytes.contains(&WRITER_BYTE);
        on_index.into_iter().find(writes)?.pid
    }

    /// Writes one moment of it to a new file, and opens that.
    pub fn copy_to(&self, file: &Path) -> Result<Self> {
        create(file).map_err(StoreError::at(file))?;
        self.with(|connection| copy(connection, &mut Connection::open(file)?))
            .map_err(naming(file))?;
        Self::open(file)
    }
}

/// Keeps a catalog in memory the same as its file.
#[derive(Debug)]
pub(super) struct Mirror {
    file: PathBuf,
    /// The seals of the file and its log, when it was last copied.
    seen: Option<[Option<String>; 2]>,
    refreshes: i32,
}

impl Mirror {
    pub fn refresh(&mut self, memory: &mut Connection) -> Result<()> {
        if self.seen == Some(self.seals()) {
            return Ok(());
        }
        let mut copied = self.copy(memory);
        for _ in 1..COPY_ATTEMPTS {
            copied = copied.or_else(|_| self.copy(memory));
        }
        let (seals, identity) = (copied.map_err(naming(&self.file))?, identity(&self.file)?);
        transact(memory, TransactionBehavior::Immediate, |tx| tx.migrate(&self.file, &identity))?;
        (self.seen, self.refreshes) = (Some(seals), self.refreshes + 1);
        Ok(memory.pragma_update(None, "application_id", self.refreshes)?)
    }

    fn seals(&self) -> [Option<String>; 2] {
        [self.file.clone(), self.file.with_extension("sqlite-wal")].map(|file| files::seal(&file))
    }

    /// With no log, nobody has the file open, and SQLite is told to look for none.
    fn copy(&self, memory: &mut Connection) -> Result<[Option<String>; 2]> {
        let failed =
            |cause: &str| StoreError::File { file: self.file.clone(), cause: cause.to_owned() };
        let (before, path) = (self.seals(), fs::canonicalize(&self.file));
        let mut url = Url::from_file_path(path.map_err(StoreError::at(&self.file))?)
            .map_err(|()| failed("it has no absolute path"))?;
        let idle = before[1].is_none();
        url.set_query(Some(if idle { "immutable=1" } else { "readonly_shm=1" }));
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        copy(&Connection::open_with_flags(url.as_str(), flags)?, memory)?;
        if idle && self.seals()[0] != before[0] {
            return Err(failed("it changed while it was being read"));
        }
        Ok(before)
    }
}

/// SQLite would close the file to the group, whatever the umask. Those beside it take its mode.
fn create(file: &Path) -> io::Result<()> {
    file.parent().map(fs::create_dir_all).transpose()?;
    match File::create_new(file) {
        Err(cause) if cause.kind() != ErrorKind::AlreadyExists => Err(cause),
        _ => Ok(()),
    }
}

fn check_writable(file: &Path) -> io::Result<()> {
    file.ancestors().take(2).try_for_each(|path| Ok(access(path, Access::WRITE_OK)?))
}

/// The same after a rename, and from any container that mounts the folder.
fn identity(file: &Path) -> Result<String> {
    let metadata = fs::metadata(file).map_err(StoreError::at(file))?;
    let born = metadata.created().ok().and_then(|at| at.duration_since(UNIX_EPOCH).ok());
    Ok(digest([metadata.ino().to_string(), born.unwrap_or_default().as_nanos().to_string()]))
}

fn naming(file: &Path) -> impl Fn(StoreError) -> StoreError {
    move |error| match error {
        StoreError::Catalog(cause) => {
            StoreError::File { file: file.to_owned(), cause: cause.to_string() }
        }
        other => other,
    }
}

fn connect(file: &Path, identity: &str) -> Result<Connection> {
    let mut connection = Connection::open(file)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(192);
    let outdated = format_of(&connection, file)? < MIGRATIONS.len();
    enter_wal_mode(&connection)?;
    if outdated {
        transact(&mut connection, TransactionBehavior::Immediate, |tx| tx.migrate(file, identity))?;
    }
    connection.pragma_update(None, "synchronous", "NORMAL")?;
    Ok(connection)
}

/// In one step, which sees one moment.
fn copy(from: &Connection, to: &mut Connection) -> Result<()> {
    Ok(Backup::new(from, to)?.run_to_completion(i32::MAX, Duration::from_millis(10), None)?)
}

fn format_of(connection: &Connection, file: &Path) -> Result<usize> {
    let found: usize = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if found > MIGRATIONS.len() {
        return Err(StoreError::NewerFormat {
            file: file.to_owned(),
            found: found as i64,
            known: MIGRATIONS.len() as i64,
        });
    }
    Ok(found)
}

/// This one statement ignores the busy time-out when two processes create the file at once.
fn enter_wal_mode(connection: &Connection) -> rusqlite::Result<()> {
    let deadline = Instant::now() + BUSY_TIMEOUT;
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && Instant::now() < deadline =>
            {
                std::thread::sleep(Duration::from_millis(fastrand::u64(1..10)));
            }
            result => return result,
        }
    }
}

impl Tx<'_> {
    fn migrate(&self, file: &Path, identity: &str) -> Result<()> {
        let found = format_of(self.0, file)?;
        for migration in &MIGRATIONS[found..] {
            self.0.execute_batch(migration)?;
        }
        if found == 0 {
            self.run("INSERT INTO kb (id) VALUES (lower(hex(randomblob(8))))", [])?;
        }
        self.run("UPDATE kb SET origin = coalesce(origin, ?)", [identity])?;
        failpoint::reach("migrate", "catalog");
        Ok(self.0.pragma_update(None, "user_version", MIGRATIONS.len())?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn catalogs_created_at_once_agree_on_one_id() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("catalog.sqlite");
        let open = || Catalog::open(&file).unwrap().read(|tx| tx.counters()).unwrap().id;
        let ids: Vec<String> = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..8).map(|_| scope.spawn(open)).collect();
            threads.into_iter().map(|thread| thread.join().unwrap()).collect()
        });
        assert!(ids.iter().all(|id| *id == ids[0]));
    }

    #[test]
    fn a_copy_keeps_its_id_and_gets_keys_of_its_own_but_a_move_does_not() {
        let folder = tempfile::tempdir().unwrap();
        let [first, copied, moved] = ["a", "b", "c"].map(|name| folder.path().join(name));
        let names = |file| {
            let catalog = Catalog::open(file).unwrap();
            (catalog.read(|tx| tx.counters()).unwrap().id, catalog.key_name().unwrap())
        };
        let (id, keys) = names(&first);
        fs::copy(&first, &copied).unwrap();
        fs::rename(&first, &moved).unwrap();
        assert_eq!((&keys, names(&moved)), (&id, (id.clone(), id.clone())));
        assert!(matches!(names(&copied), (same, other) if same == id && other != keys));
    }

    #[test]
    fn a_newer_format_is_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("catalog.sqlite");
        Connection::open(&file).unwrap().pragma_update(None, "user_version", 99).unwrap();
        let before = std::fs::read(&file).unwrap();
        assert!(matches!(Catalog::open(&file), Err(StoreError::NewerFormat { found: 99, .. })));
        assert_eq!(std::fs::read(&file).unwrap(), before);
    }
}
