//! `report`

use std::path::PathBuf;

use clap::Args;
use foregone_engine::{
    Error, Result,
    entry::{Block, Finding},
};

use crate::{context::Context, output, svg};

/// Answer a game's classic questions from its tables, building those that are missing
#[derive(Args)]
#[command(
    after_help = "Examples:\n  foregone report pawns\n  foregone report bridge:8 --json\n  foregone report hex:6 --svg openings.svg"
)]
pub struct Report {
    /// A game's name; a size says how far to go
    topic: String,
    /// The position to report on, in Hive
    position: Vec<String>,
    /// Draw the report's figures in this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

impl Report {
    pub fn run(&self, context: &Context) -> Result<u8> {
        if let Some(path) = &self.svg {
            let family = context.catalog.family_of(&self.topic)?;
            if !family.draws_figures() {
                return Err(Error::Input(format!(
                    "the report on {} has no figure for --svg",
                    family.name
                )));
            }
            output::check_destination(path, &[])?;
        }
        let job = context.job()?;
        let monitor = context.monitor(job.progress()).catch_signals()?;
        let position = (!self.position.is_empty()).then(|| self.position.join(" "));
        let report = monitor.watch(&self.topic, || {
            context
                .catalog
                .report_on(&self.topic, position.as_deref(), &context.folder, job)
        })?;
        if let Some(path) = &self.svg {
            let blocks = report.findings.iter().flat_map(|finding| &finding.blocks);
            let figures: Vec<_> = blocks
                .filter_map(|block| {
                    if let Block::Figure(picture) = block {
                        Some(picture)
                    } else {
                        None
                    }
                })
                .collect();
            svg::save(&figures, path)?;
        }
        match context.shared.json {
            true => output::json(&report),
            false => output::line(
                report
                    .findings
                    .iter()
                    .map(show)
                    .collect::<Vec<_>>()
                    .join("\n\n"),
            ),
        }
        .map(|()| 0)
    }
}

fn show(finding: &Finding) -> String {
    let mut parts = vec![format!("{}\n  {}", finding.question, finding.answer)];
    parts.extend(finding.blocks.iter().filter_map(|block| match block {
        Block::Rows(rows) => Some(output::columns(rows, "    ")),
        Block::Figure(picture) => Some(format!(
            "    {}\n    {}",
            picture.caption,
            picture.text.replace('\n', "\n    ")
        )),
        _ => None,
    }));
    let example = finding.example.as_ref().map(|example| {
        format!(
            "\n  Example: foregone {} {} {}",
            example.command, example.game, example.position
        )
    });
    parts.push(format!(
        "  Checked: {}{}",
        finding.checked,
        example.unwrap_or_default()
    ));
    parts.join("\n\n")
}
