//! Searches keep to their memory and their time, and never lose a saved proof.
