//! Signals, limits on memory, and the file systems of clusters.
