//! A throw-away Redis server on loopback, for the demo and for tests.

use std::io;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::config::Secret;

const START_LIMIT: Duration = Duration::from_secs(10);

/// The server ends when this is dropped.
#[derive(Debug)]
pub struct PrivateRedis {
    process: Child,
    url: Secret,
}

impl PrivateRedis {
    /// Starts `redis-server` from `PATH`, in `folder`. It saves nothing, and asks for a password,
    /// since other users of the machine can reach its port.
    pub fn start(folder: &Path) -> io::Result<Self> {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        let password = format!("{:032x}", fastrand::u128(..));
        let settings = folder.join("redis.conf");
        std::fs::write(
            &settings,
            format!("bind 127.0.0.1\nport {port}\nsave \"\"\nrequirepass {password}\n"),
        )?;
        let mut command = Command::new("redis-server");
        command
            .arg(settings)
            .current_dir(folder)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut server = Self {
            process: command.spawn()?,
            url: Secret::new(format!("redis://:{password}@127.0.0.1:{port}")),
        };

        let deadline = Instant::now() + START_LIMIT;
        while TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_err() {
            if Instant::now() > deadline || server.process.try_wait()?.is_some() {
                return Err(io::Error::other("redis-server did not start"));
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(server)
    }

    pub fn url(&self) -> &Secret {
        &self.url
    }
}

impl Drop for PrivateRedis {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
