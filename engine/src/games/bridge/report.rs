use crate::{entry::{Request,Folder,Report},job::Job,rules::Result};
pub fn report(_: &Request, _: &Folder, _: &Job) -> Result<Report> { todo!() }
