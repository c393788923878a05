//! The position that `lookup` or `prove` is asked about: typed, or taken from a saved game.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use clap::Args;
use foregone_engine::{
    Catalog, Error, Result,
    rules::{MAX_RECORD_BYTES, Record, text},
};

#[derive(Args)]
pub struct Question {
    /// The game, as in hex:5; the size may be left out where the position shows it
    pub game: String,
    /// A set-up, moves from the start, or both; - reads a position from each line of standard input
    position: Vec<String>,
    /// Read a saved game: Hex SGF, or a position as it would be typed
    #[arg(long, conflicts_with = "position")]
    file: Option<PathBuf>,
    /// Take the position after this many of the moves [default: all]
    #[arg(long, value_name = "N")]
    ply: Option<usize>,
    /// Give the turn to this player, as in black or white
    #[arg(long, value_name = "PLAYER")]
    to_move: Option<String>,
}

impl Question {
    /// Whether the positions come from standard input.
    pub fn is_batch(&self) -> Result<bool> {
        let is_batch = self.position == ["-"];
        if is_batch && (self.ply.is_some() || self.to_move.is_some()) {
            return Err(Error::Input("--ply and --to-move are for one position, not for standard input".into()));
        }
        Ok(is_batch)
    }

    /// The one position, as it could have been typed.
    pub fn position(&self, catalog: &Catalog) -> Result<String> {
        let family = catalog.family_of(&self.game)?;
        let typed = self.file.as_deref().map_or_else(|| Ok(self.position.join(" ")), read_file)?;
        let game = |position: &str| catalog.open_for(&self.game, Some(position));
        let chosen = || match self.file.as_ref().and_then(|_| family.read_record(&typed)) {
            Some(record) => Ok(record?.position(self.ply)?.to_owned()),
            None if self.ply.is_some() => Ok(game(&typed)?.record(&typed)?.position(self.ply)?.to_owned()),
            None => Ok(typed.clone()),
        };
        let position = chosen().map_err(|error| self.placed(error))?;
        match &self.to_move {
            Some(player) => game(&position)?.with_mover(&position, player),
            None => Ok(position),
        }
    }

    /// Names the file, if there is one, in a complaint about the position.
    pub fn placed(&self, error: Error) -> Error {
        self.file.iter().fold(error, |error, path| error.in_file(path))
    }
}

/// Reads a saved game, and tells the name of its game: `game` if that is given, and else the family whose format it is.
pub fn read_record(catalog: &Catalog, game: Option<&str>, path: &Path) -> Result<(String, Record)> {
    let saved = read_file(path)?;
    let Some(game) = game else {
        let found = catalog.families().iter().find_map(|family| Some((family.name, family.read_record(&saved)?)));
        let unknown = || Error::Input(format!("{} is not SGF; for a list of moves, name its --game", path.display()));
        let (name, record) = found.ok_or_else(unknown)?;
        return Ok((name.into(), record.map_err(|error| error.in_file(path))?));
    };
    let typed = || catalog.open_for(game, Some(&saved))?.record(&saved);
    let record = catalog.family_of(game)?.read_record(&saved).unwrap_or_else(typed);
    Ok((game.into(), record.map_err(|error| error.in_file(path))?))
}

/// Bytes that are not UTF-8 are replaced: they do no harm in a comment, and are an error anywhere else.
fn read_file(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_RECORD_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|cause| Error::Input(format!("cannot read {}: {cause}", path.display())))?;
    if bytes.len() > MAX_RECORD_BYTES {
        return Err(Error::Refused(format!("a saved game may be at most {} MiB", MAX_RECORD_BYTES >> 20)).in_file(path));
    }
    let saved = String::from_utf8_lossy(&bytes).into_owned();
    match saved.contains('\0') {
        true => Err(Error::Input("it is not UTF-8 text; save it as that".into()).in_file(path)),
        false if text::trim(&saved).is_empty() => Err(Error::Input("it is empty".into()).in_file(path)),
        false => Ok(saved),
    }
}
