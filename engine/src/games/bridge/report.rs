use crate::{
    entry::{Folder, Report, Request},
    job::Job,
    rules::Result,
};
pub fn report(_: &Request, _: &Folder, _: &Job) -> Result<Report> {
    todo!()
}
