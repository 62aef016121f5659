//! Passes lines between the host and the daemon, and hides the daemon's death from the host.
//!
//! One thread reads each side, so that neither can block the other. All state is the main thread's.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use std::{mem, thread};

use anyhow::Result;
use cgd::protocol::home::Home;
use cgd::protocol::link::{Link, Reader, Writer};
use cgd::protocol::wire::{self, Hello, MAX_MESSAGE_BYTES};
use serde_json::{Value, json};

use crate::log;
use crate::message::{self, Answer, FromHost};

/// The id of a replayed handshake, whose answer the host must not see.
const REPLAY_ID: &str = "cgd-client/replay";
/// A request that ends two daemons would end a third.
const MAX_SENDS: u8 = 2;
const VERSION_WITH_BATCHES: &str = "2025-03-26";
/// How long a silent daemon can keep the shim alive after the host has left.
const PATIENCE_AFTER_INPUT: Duration = Duration::from_secs(60);

enum Event {
    Host(Vec<u8>),
    HostEnded,
    Daemon(Vec<u8>),
    DaemonEnded,
}

/// A request that the host is owed an answer to.
struct Owed {
    id: Value,
    method: String,
    line: Vec<u8>,
    sends: u8,
}

pub struct Relay {
    home: Home,
    hello: Hello,
    events: Receiver<Event>,
    sender: Sender<Event>,
    /// `None` from a daemon's end until the next request, so that an idle host keeps none alive.
    daemon: Option<Writer>,
    /// The newest protocol has no handshake, and leaves these two as they start.
    initialize: Option<Value>,
    initialized: bool,
    owed: Vec<Owed>,
    /// `None` unless the host speaks the one version that has them.
    batches: Option<crate::batches::Batches>,
}

impl Relay {
    /// Connects at once: bad options show now, and indexing starts before the first question.
    pub fn start(home: Home, hello: Hello) -> Result<Self> {
        let (sender, events) = mpsc::channel();
        let mut relay = Self {
            home,
            hello,
            events,
            sender,
            daemon: None,
            initialize: None,
            initialized: false,
            owed: Vec::new(),
            batches: None,
        };
        relay.connect()?;
        let sender = relay.sender.clone();
        thread::Builder::new().spawn(move || read_host(&sender))?;
        Ok(relay)
    }

    /// Returns when the host's input has ended and all that it is owed has been sent.
    pub fn run(mut self) -> Result<()> {
        let mut host_ended = false;
        while !(host_ended && self.owed.is_empty()) {
            let event = if host_ended {
                self.events.recv_timeout(PATIENCE_AFTER_INPUT).ok()
            } else {
                self.events.recv().ok()
            };
            match event {
                Some(Event::Host(line)) => match self.batches.as_ref().and_then(|_| FromHost::split(&line)) {
                    Some(lines) => self.on_batch(lines)?,
                    None => self.on_host_line(line)?,
                },
                Some(Event::HostEnded) => host_ended = true,
                Some(Event::Daemon(line)) => self.on_daemon_line(&line)?,
                Some(Event::DaemonEnded) => self.on_daemon_end()?,
                None => self.give_up(|_| true, "the daemon does not answer")?,
            }
            self.batches.iter_mut().flat_map(|it| it.take_complete()).try_for_each(|line| to_host(&line))?;
        }
        Ok(())
    }

    fn on_batch(&mut self, lines: Vec<Vec<u8>>) -> io::Result<()> {
        let (mut awaited, mut refusals, mut sound) = (Vec::new(), Vec::new(), Vec::new());
        for line in lines {
            match FromHost::read(&line) {
                FromHost::Malformed(answer) => {
                    refusals.push(wire::encode(&answer)?);
                    continue;
                }
                FromHost::Request { id, .. } => awaited.push(id),
                _ => {}
            }
            sound.push(line);
        }
        self.batches.get_or_insert_default().open(awaited, refusals);
        sound.into_iter().try_for_each(|line| self.on_host_line(line))
    }

    fn answer(&mut self, id: &Value, line: &[u8]) -> io::Result<()> {
        if self.batches.as_mut().is_some_and(|it| it.settle(id, Some(line))) { Ok(()) } else { to_host(line) }
    }

    fn on_host_line(&mut self, line: Vec<u8>) -> io::Result<()> {
        match FromHost::read(&line) {
            FromHost::Malformed(answer) => return to_host(&wire::encode(&answer)?),
            FromHost::Request { id, method } => {
                if method == "initialize" {
                    let request: Value = serde_json::from_slice(&line)?;
                    self.batches =
                        (request["params"]["protocolVersion"] == VERSION_WITH_BATCHES).then(Default::default);
                }
                // A daemon that had ended before the request came is not held against it.
                let sends = send(&mut self.daemon, &line).into();
                self.owed.push(Owed { id, method, line, sends });
                return if self.daemon.is_some() { Ok(()) } else { self.resume() };
            }
            FromHost::Cancellation { id } => {
                self.owed.retain(|owed| owed.id != id);
                self.batches.as_mut().map(|it| it.settle(&id, None));
            }
            FromHost::Initialized => self.initialized = true,
            FromHost::Other => {}
        }
        send(&mut self.daemon, &line);
        Ok(())
    }

    fn on_daemon_line(&mut self, line: &[u8]) -> io::Result<()> {
        if let Some(answer) = Answer::read(line) {
            if answer.id == REPLAY_ID {
                return Ok(());
            }
            if let Some(place) = self.owed.iter().position(|owed| owed.id == answer.id) {
                let request = self.owed.remove(place);
                if request.method == "initialize" && answer.succeeded {
                    let mut replay: Value = serde_json::from_slice(&request.line)?;
                    replay["id"] = REPLAY_ID.into();
                    self.initialize = Some(replay);
                }
                return self.answer(&answer.id, line);
            }
        }
        to_host(line)
    }

    fn on_daemon_end(&mut self) -> io::Result<()> {
        self.daemon = None;
        self.give_up(
            |owed| owed.sends >= MAX_SENDS,
            "the daemon ended twice while it worked on this request",
        )?;
        if self.owed.is_empty() { Ok(()) } else { self.resume() }
    }

    /// Reaches a new daemon, and brings it to where the last one was.
    fn resume(&mut self) -> io::Result<()> {
        if let Err(cause) = self.connect() {
            return self.give_up(|_| true, &format!("cannot reach the daemon: {cause:#}"));
        }
        // A handshake that is still owed goes first, being the oldest request.
        let mut requests = self.owed.iter().peekable();
        let handshake = match requests.next_if(|owed| owed.method == "initialize") {
            Some(owed) => Some(owed.line.clone()),
            None => self.initialize.as_ref().map(wire::encode).transpose()?,
        };
        if let Some(handshake) = handshake {
            send(&mut self.daemon, &handshake);
        }
        if self.initialized {
            let notification = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
            send(&mut self.daemon, &wire::encode(&notification)?);
        }
        for owed in requests {
            send(&mut self.daemon, &owed.line);
        }
        self.owed.iter_mut().for_each(|owed| owed.sends += 1);
        Ok(())
    }

    fn connect(&mut self) -> Result<()> {
        let Link { reader, writer, welcome } = Link::open(&self.home, &self.hello, log)?;
        if let Some(refusal) = welcome.refusal {
            return Err(refusal.into());
        }
        let sender = self.sender.clone();
        thread::Builder::new().spawn(move || read_daemon(reader, &sender))?;
        self.daemon = Some(writer);
        Ok(())
    }

    fn give_up(&mut self, is_lost: impl Fn(&Owed) -> bool, why: &str) -> io::Result<()> {
        let (lost, kept): (Vec<_>, _) = mem::take(&mut self.owed).into_iter().partition(is_lost);
        self.owed = kept;
        lost.iter().try_for_each(|owed| {
            let why = format!("{why}; see {}", self.home.folders().logs.display());
            self.answer(&owed.id, &wire::encode(&message::unavailable(&owed.id, &owed.method, &why))?)
        })
    }
}

/// Whether the line was sent. A failure needs no handling: the connection's reader reports its end.
fn send(daemon: &mut Option<Writer>, line: &[u8]) -> bool {
    daemon.as_mut().is_some_and(|daemon| daemon.line(line).is_ok())
}

fn to_host(line: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(line)?;
    out.flush()
}

fn read_host(events: &Sender<Event>) {
    let mut input = io::stdin().lock();
    while let Ok(Some(line)) = next_line(&mut input) {
        if !line.trim_ascii().is_empty() {
            events.send(Event::Host(line)).ok();
        }
    }
    events.send(Event::HostEnded).ok();
}

/// A line with its newline. Of one that is too long, keeps only enough to tell that it is.
fn next_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    if input.by_ref().take(MAX_MESSAGE_BYTES as u64).read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    if !line.ends_with(b"\n") {
        if line.len() == MAX_MESSAGE_BYTES {
            input.skip_until(b'\n')?;
        }
        line.push(b'\n');
    }
    Ok(Some(line))
}

fn read_daemon(mut reader: Reader, events: &Sender<Event>) {
    while let Ok(Some(line)) = reader.line() {
        events.send(Event::Daemon(line)).ok();
    }
    events.send(Event::DaemonEnded).ok();
}
