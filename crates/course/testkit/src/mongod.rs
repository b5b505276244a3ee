//! A real mongod of the test's own, on a free loopback port. `MONGOD` is the program's path.

use std::{
    net::{TcpListener, TcpStream},
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use tempfile::{TempDir, tempdir};

/// The server, which stops when this is dropped.
pub struct Mongod {
    port: u16,
    process: Child,
    _data: TempDir,
}

impl Mongod {
    /// Starts it with these extra arguments, and waits until it listens.
    pub fn start(args: &[String]) -> Self {
        let program = std::env::var("MONGOD").expect("MONGOD should be the path of mongod");
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let data = tempdir().unwrap();
        let mut command = Command::new(program);
        command.args(["--bind_ip", "127.0.0.1", "--port", &port.to_string()]).args(args);
        command.arg("--dbpath").arg(data.path()).stdout(Stdio::null());
        if cfg!(unix) {
            command.arg("--nounixsocket");
        }

        let mut mongod = Self { port, process: command.spawn().unwrap(), _data: data };
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert_eq!(mongod.process.try_wait().unwrap(), None, "mongod stopped");
            thread::sleep(Duration::from_millis(50));
        }
        mongod
    }

    /// The address of one of its databases.
    pub fn uri(&self, database: &str) -> String {
        format!("mongodb://127.0.0.1:{}/{database}", self.port)
    }
}

impl Drop for Mongod {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
