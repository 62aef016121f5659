//! A client's blocking connection: finds the daemon, starts it, or falls back to a private one.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, thread};

use interprocess::local_socket::Stream;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::home::{HOME_VARIABLE, Home};
use super::wire::{self, Build, Hello, Request, Start, Welcome};
use crate::platform;
use crate::platform::RealPath;

const WELCOME_TIMEOUT: Duration = Duration::from_secs(20);
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);
/// A daemon may exit between its start and our connecting, when another client stops or retires it.
const START_ATTEMPTS: usize = 3;

pub struct Link {
    pub reader: Reader,
    pub writer: Writer,
    pub welcome: Welcome,
}

pub struct Reader(BufReader<Box<dyn Read + Send>>);
pub struct Writer(Box<dyn Write + Send>);

impl Link {
    /// Reaches a daemon by any means. `warn` is told when it has to be a private one.
    pub fn open(home: &Home, hello: &Hello, warn: impl FnOnce(&str)) -> io::Result<Self> {
        let program = daemon_program()?;
        Self::shared(home, hello, &program).or_else(|cause| {
            let link = Self::private(home, hello, &program)?;
            warn(&format!("cannot use the shared daemon ({cause}); running a private one, which is slower"));
            Ok(link)
        })
    }

    /// Connects to the running daemon, if there is one. Starts nothing.
    pub fn existing(home: &Home, hello: &Hello) -> io::Result<Option<Self>> {
        match Self::connect(home, hello) {
            Err(error) if means_absent(&error) => Ok(None),
            result => result.map(Some),
        }
    }

    /// Stops the daemon at the other end of a control connection, and waits until it is gone.
    pub fn stop(mut self) {
        // Whichever way the connection ends, the daemon has let go of it.
        self.writer.send(&Request::Stop).ok();
        while let Ok(Some(_)) = self.reader.line() {}
        // The system closes a process's sockets a moment before it ends it.
        let started = Instant::now();
        while platform::is_running(self.welcome.pid) && started.elapsed() < EXIT_TIMEOUT {
            thread::sleep(Duration::from_millis(1));
        }
    }

    fn shared(home: &Home, hello: &Hello, program: &Path) -> io::Result<Self> {
        match Self::existing(home, hello)? {
            Some(link) if link.is_older_than(program) => Self::retire(home, program)?,
            Some(link) => return Ok(link),
            None => {}
        }
        for _ in 0..START_ATTEMPTS {
            match start_daemon(home, program)? {
                // One that ended without a word may have been killed as it started.
                Some(Start::Listening | Start::LostRace) | None => {}
                Some(Start::Failed(why)) => return Err(io::Error::other(why)),
            }
            if let Some(link) = Self::existing(home, hello)? {
                return Ok(link);
            }
        }
        Err(io::Error::other(format!("cgd keeps exiting; see {}", home.folders().logs.display())))
    }

    /// Asks again who is there: another client may have replaced the old daemon already.
    fn retire(home: &Home, program: &Path) -> io::Result<()> {
        if let Some(link) = Self::existing(home, &Hello::Control)?.filter(|link| link.is_older_than(program))
        {
            link.stop();
        }
        Ok(())
    }

    fn is_older_than(&self, program: &Path) -> bool {
        !self.welcome.service && program.is_absolute() && self.welcome.build < Build::of(program)
    }

    fn connect(home: &Home, hello: &Hello) -> io::Result<Self> {
        let stream = Arc::new(platform::connect(&home.socket())?);
        if !platform::is_same_user(&*stream)? {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the socket belongs to another user"));
        }
        platform::set_receive_timeout(&stream, Some(WELCOME_TIMEOUT))?;
        let link =
            Self::greet(Socket(stream.clone()), Socket(stream.clone()), hello).map_err(
                |error| match error.kind() {
                    ErrorKind::WouldBlock | ErrorKind::TimedOut => {
                        io::Error::other("the daemon does not answer")
                    }
                    _ => error,
                },
            )?;
        platform::set_receive_timeout(&stream, None)?;
        Ok(link)
    }

    fn private(home: &Home, hello: &Hello, program: &Path) -> io::Result<Self> {
        let mut command = daemon_command(home, program);
        command.arg("--stdio").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().map_err(|cause| {
            let program = program.display();
            io::Error::other(format!("cannot run {program}: {cause}; install cgd beside this program"))
        })?;
        let output = child.stdout.take().expect("standard output is piped");
        Self::greet(output, PrivateDaemon(child), hello)
    }

    fn greet(
        input: impl Read + Send + 'static,
        output: impl Write + Send + 'static,
        hello: &Hello,
    ) -> io::Result<Self> {
        let mut writer = Writer(Box::new(output));
        let mut reader = Reader(BufReader::new(Box::new(input)));
        writer.send(hello)?;
        let welcome = reader.receive()?;
        Ok(Self { reader, writer, welcome })
    }
}

impl Reader {
    /// The next line with its newline, or `None` at the end. A line cut short is no line.
    pub fn line(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        self.0.read_until(b'\n', &mut line)?;
        Ok(line.ends_with(b"\n").then_some(line))
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let ended = || io::Error::new(ErrorKind::UnexpectedEof, "the daemon closed the connection");
        Ok(serde_json::from_slice(&self.line()?.ok_or_else(ended)?)?)
    }
}

impl Writer {
    /// `line` ends with its newline.
    pub fn line(&mut self, line: &[u8]) -> io::Result<()> {
        self.0.write_all(line)
    }

    pub fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.line(&wire::encode(message)?)
    }
}

/// No daemon listens, or the one that did is exiting.
pub fn means_absent(error: &io::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionRefused, ConnectionReset, NotADirectory, NotFound, UnexpectedEof};
    matches!(
        error.kind(),
        NotFound | NotADirectory | ConnectionRefused | ConnectionReset | BrokenPipe | UnexpectedEof
    )
}

/// Returns as soon as a daemon listens, or cannot.
fn start_daemon(home: &Home, program: &Path) -> io::Result<Option<Start>> {
    let output = platform::spawn_detached(daemon_command(home, program).arg("--detached"))?;
    Ok(Reader(BufReader::new(Box::new(output))).receive().ok())
}

fn daemon_command(home: &Home, program: &Path) -> Command {
    let mut command = Command::new(program);
    // It may have been relative to our folder, which is not the daemon's.
    command.envs(home.chosen().map(|chosen| (HOME_VARIABLE, chosen)));
    command
}

/// The `cgd` beside this program, since desktop hosts have a bare `PATH`; else the one on the `PATH`.
fn daemon_program() -> io::Result<PathBuf> {
    let name = format!("cgd{}", env::consts::EXE_SUFFIX);
    let client = env::current_exe()?;
    let beside = client.real_path().unwrap_or(client).with_file_name(&name);
    Ok(if beside.exists() { beside } else { name.into() })
}

struct Socket(Arc<Stream>);

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self.0).read(buffer)
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (&*self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The input of a `cgd --stdio` child, which exits when that closes.
struct PrivateDaemon(Child);

impl Write for PrivateDaemon {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for PrivateDaemon {
    fn drop(&mut self) {
        // Waiting closes the child's input first.
        self.0.wait().ok();
    }
}
