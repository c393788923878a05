//! `report`: answers a game's classic questions.

use std::path::PathBuf;

use clap::Args;
use foregone_engine::{
    Error, Result,
    entry::{Block, Finding},
};

use crate::{context::Context, output, svg};

/// Answer a game's classic questions, building the tables for them
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone report pawns
  foregone report bridge:8 --json
  foregone report hex:6 --svg openings.svg")]
pub struct Report {
    /// A game's name; with a size, the report goes up to that size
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
            let mut figures = Vec::new();
            for block in report.findings.iter().flat_map(|finding| &finding.blocks) {
                if let Block::Figure(picture) = block {
                    figures.push(picture);
                }
            }
            svg::save(&figures, path)?;
        }
        if context.shared.json {
            output::json(&report)?;
        } else {
            let findings: Vec<_> = report.findings.iter().map(describe).collect();
            output::line(findings.join("\n\n"))?;
        }
        Ok(0)
    }
}

fn describe(finding: &Finding) -> String {
    let mut parts = vec![format!("{}\n  {}", finding.question, finding.answer)];
    for block in &finding.blocks {
        match block {
            Block::Rows(rows) => parts.push(output::columns(rows, "    ")),
            Block::Figure(picture) => {
                let text = picture.text.replace('\n', "\n    ");
                parts.push(format!("    {}\n    {text}", picture.caption));
            }
            _ => {}
        }
    }
    let mut checked = format!("  Checked: {}", finding.checked);
    if let Some(example) = &finding.example {
        checked += &format!(
            "\n  Example: foregone {} {} {}",
            example.command, example.game, example.position
        );
    }
    parts.push(checked);
    parts.join("\n\n")
}
