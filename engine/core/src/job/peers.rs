//! Other processes that share a solve. Solvers see one collective call, and nothing of what carries
//! it.

use serde::{Serialize, de::DeserializeOwned};

use crate::rules::{Error, Result};

/// A group of processes, each known by its rank. Only the thread that started a solve calls these.
pub trait Peers: Send + Sync {
    /// This process's number, from 0.
    fn rank(&self) -> usize;

    /// The number of processes.
    fn ranks(&self) -> usize;

    /// Sends message `i` to rank `i`, and returns the message that each rank sent here. Every rank
    /// must call it.
    fn exchange(&self, messages: Vec<Vec<u8>>) -> Vec<Vec<u8>>;

    /// The [`Peers::exchange`] by which this rank tells the others of its failure. A group that
    /// can be ended from within may do that, rather than wait long for them to listen.
    fn announce(&self, _failure: &Error, messages: Vec<Vec<u8>>) {
        self.exchange(messages);
    }

    /// What to call a rank in a message, such as by its machine.
    fn name(&self, rank: usize) -> String {
        format!("rank {rank}")
    }
}

/// Encodes a value compactly, for a message to a peer or for a checkpoint.
pub fn encode<T: Serialize>(value: &T) -> Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(|cause| failure("encode", cause))
}

/// Decodes what [`encode`] wrote.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|cause| failure("decode", cause))
}

#[cold]
fn failure(action: &str, cause: postcard::Error) -> Error {
    Error::Failed(format!("cannot {action} work: {cause}"))
}
