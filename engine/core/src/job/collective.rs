//! The calls that all the processes of a job make together.

use serde::{Serialize, de::DeserializeOwned};

use super::{Job, decode, encode};
use crate::rules::{Error, Result};

/// The last byte of each message says whether it is data or the news of a failure.
const DATA: u8 = 0;
const FAILURE: u8 = 1;

impl Job {
    /// This process's number among its peers, from 0.
    #[inline]
    pub fn rank(&self) -> usize {
        self.peers.as_ref().map_or(0, |peers| peers.rank())
    }

    /// The number of processes, this one included.
    #[inline]
    pub fn ranks(&self) -> usize {
        self.peers.as_ref().map_or(1, |peers| peers.ranks())
    }

    /// Tells every rank `value`, and returns what each said, by rank.
    pub fn share<T: Serialize + DeserializeOwned>(&self, value: T) -> Result<Vec<T>> {
        if self.peers.is_none() {
            return Ok(vec![value]);
        }
        let mut values = Vec::new();
        for message in &self.broadcast(encode(&value)?)? {
            values.push(decode(message)?);
        }
        Ok(values)
    }

    /// Sends one message to every rank, and returns what each sent here.
    fn broadcast(&self, message: Vec<u8>) -> Result<Vec<Vec<u8>>> {
        self.exchange(vec![message; self.ranks()])
    }

    /// [`Peers::exchange`](super::Peers::exchange), which fails if a peer has failed.
    pub fn exchange(&self, mut messages: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>> {
        let Some(peers) = &self.peers else {
            return Ok(messages);
        };
        for message in &mut messages {
            message.push(DATA);
        }
        let mut received = peers.exchange(messages);
        for (rank, message) in received.iter_mut().enumerate() {
            if message.pop() != Some(DATA) {
                self.progress.set_failure_known(true);
                let error: Error = decode(message)?;
                return Err(error.on_peer(peers.name(rank)));
            }
        }
        Ok(received)
    }

    /// Runs `work` on every rank, and fails on all if it fails on any. A rank that fails alone
    /// tells the others at their next exchange, so none waits for ever.
    pub fn together<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let mut work = Some(work);
        let mut result = None;
        self.run_together(&mut || {
            if let Some(work) = work.take() {
                result = Some(work()?);
            }
            Ok(())
        })?;
        Ok(result.expect("the work has succeeded"))
    }

    fn run_together(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        let Some(peers) = &self.peers else {
            return work();
        };
        self.progress.set_failure_known(false);
        let Err(error) = work().and_then(|()| self.share(())) else {
            return Ok(());
        };
        let peers_know = self.progress.set_failure_known(false);
        if !peers_know {
            let mut message = encode(&error)?;
            message.push(FAILURE);
            peers.announce(&error, vec![message; peers.ranks()]);
        }
        Err(error)
    }
}
