//! Other processes that share a solve. Solvers see one collective call, and nothing of what carries it.

use serde::{Serialize, de::DeserializeOwned};

use super::Job;
use crate::rules::{Error, Result};

/// A group of processes, each known by its rank. Only the thread that started a solve calls these.
pub trait Peers: Send + Sync {
    /// This process's number, from 0.
    fn rank(&self) -> usize;

    /// The number of processes.
    fn ranks(&self) -> usize;

    /// Sends message `i` to rank `i`, and returns the message that each rank sent here. Every rank must call it.
    fn exchange(&self, messages: Vec<Vec<u8>>) -> Vec<Vec<u8>>;
}

/// The last byte of each message says whether it is data or the news of a failure.
const DATA: u8 = 0;
const FAILURE: u8 = 1;

impl Job {
    /// This process's number among its peers, from 0.
    pub fn rank(&self) -> usize {
        self.peers.as_ref().map_or(0, |peers| peers.rank())
    }

    /// The number of processes, this one included.
    pub fn ranks(&self) -> usize {
        self.peers.as_ref().map_or(1, |peers| peers.ranks())
    }

    /// Tells every rank `value`, and returns what each said, by rank.
    pub fn share<T: Serialize + DeserializeOwned>(&self, value: T) -> Result<Vec<T>> {
        if self.peers.is_none() {
            return Ok(vec![value]);
        }
        self.exchange(vec![encode(&value)?; self.ranks()])?
            .iter()
            .map(|message| decode(message))
            .collect()
    }

    /// [`Peers::exchange`], which fails if a peer has failed.
    pub fn exchange(&self, mut messages: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>> {
        let Some(peers) = &self.peers else {
            return Ok(messages);
        };
        messages.iter_mut().for_each(|message| message.push(DATA));
        let mut received = peers.exchange(messages);
        for message in &mut received {
            if message.pop() != Some(DATA) {
                self.watch.set_failure_known(true);
                return Err(decode(message)?);
            }
        }
        Ok(received)
    }

    /// Runs `work` on every rank, and fails on all if it fails on any. A rank that fails alone tells the others
    /// at their next exchange, so none waits for ever.
    pub fn together<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some(peers) = &self.peers else {
            return work();
        };
        self.watch.set_failure_known(false);
        let result = work().and_then(|done| self.share(()).map(|_| done));
        if let Err(error) = &result
            && !self.watch.set_failure_known(false)
        {
            peers.exchange(vec![
                [encode(error)?, vec![FAILURE]].concat();
                peers.ranks()
            ]);
        }
        result
    }
}

pub fn encode<T: Serialize>(value: &T) -> Result<Vec<u8>> {
    postcard::to_stdvec(value)
        .map_err(|cause| Error::Failed(format!("cannot encode work: {cause}")))
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes)
        .map_err(|cause| Error::Failed(format!("cannot decode work: {cause}")))
}
