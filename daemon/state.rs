//! What all of the daemon's connections share.

use std::sync::Arc;
use std::time::Instant;
use std::{env, process};

use anyhow::Result;
use cgd::platform;
use cgd::project::Engine;
use cgd::protocol::home::Home;
use cgd::protocol::wire::{Build, VERSION, Welcome};
use cgd::protocol::{DaemonStatus, Status};
use tokio::sync::{Notify, OnceCell};

use crate::activity::Activity;
use crate::lanes::Lanes;
use crate::options::Options;
use crate::page::Page;
use crate::registry::Registry;

pub struct Daemon {
    pub options: Options,
    pub projects: Arc<Registry>,
    pub queries: Lanes,
    pub activity: Arc<Activity>,
    pub stop: Arc<Notify>,
    pub page: OnceCell<Arc<Page>>,
    home: Home,
    /// Read at the start: an upgrade replaces the file.
    build: Build,
    started: Instant,
}

impl Daemon {
    pub fn new(options: Options, home: Home, stop: Arc<Notify>) -> Result<Arc<Self>> {
        let folders = home.folders();
        if let Err(cause) = platform::create_private_folder(&folders.cache) {
            tracing::warn!("cannot use {}: {cause}", folders.cache.display());
        }
        let activity = Activity::new();
        let engine = Engine::new(cgd::lang::all(), folders.cache, folders.data, folders.config_file);
        Ok(Arc::new(Self {
            options,
            projects: Registry::new(engine, options, activity.clone()),
            queries: Lanes::new(),
            activity,
            stop,
            page: OnceCell::new(),
            home,
            build: Build::of(&env::current_exe()?),
            started: Instant::now(),
        }))
    }

    pub fn welcome(&self) -> Welcome {
        Welcome {
            build: self.build.clone(),
            pid: process::id(),
            service: self.options.service,
            refusal: None,
        }
    }

    pub fn status(&self) -> Status {
        let daemon = DaemonStatus {
            pid: process::id(),
            version: VERSION.into(),
            rss_bytes: platform::resident_bytes().unwrap_or(0),
            uptime_secs: self.started.elapsed().as_secs(),
            service: self.options.service,
            socket: self.home.socket().display().to_string(),
            logs: self.home.folders().logs.display().to_string(),
        };
        Status { daemon, projects: self.projects.statuses() }
    }
}
