//! `htp` and `uhp`, as the programs that speak them behave.
