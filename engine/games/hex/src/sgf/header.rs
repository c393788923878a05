//! What a game in SGF says of itself: which game it is, which program wrote it, and who played.
//!
//! Little Golem names no game, writes a cell as two letters, and calls the first player `W`. That
//! player joins the rows, and so is Black here.

use foregone_core::rules::{Error, Result};

use super::syntax::{Property, Tree};

/// The number of Hex in `GM`.
const HEX: &str = "11";
/// The usual boards of Go, which is the game that SGF means where none is named.
const GO_SIZES: [&str; 3] = ["9", "13", "19"];

/// The first value of each property on a game's main line. A file may state its size after its
/// first stones.
pub struct Header<'a> {
    pub tree: Tree<'a>,
    /// In the order of the file.
    properties: Vec<Property<'a>>,
}

impl<'a> Header<'a> {
    /// Reads as far as the syntax is sound. Returns the game that follows too, or else the fault.
    pub fn read(tree: Tree<'a>) -> (Header<'a>, Result<Option<Tree<'a>>>) {
        let mut header = Header {
            tree,
            properties: Vec::new(),
        };
        let following = tree.main_line(|property| {
            if header.get(property.name).is_none() {
                header.properties.push(property);
            }
            Ok(())
        });
        (header, following)
    }

    pub fn get(&self, name: &str) -> Option<Property<'a>> {
        self.first_of(&[name])
    }

    fn first_of(&self, names: &[&str]) -> Option<Property<'a>> {
        self.properties
            .iter()
            .find(|property| names.contains(&property.name))
            .copied()
    }

    /// A value in lower case, which is empty if the property is missing.
    fn lower_case(&self, name: &str) -> String {
        self.get(name)
            .map_or("", |property| property.value)
            .to_ascii_lowercase()
    }

    fn names_little_golem(&self) -> bool {
        self.lower_case("SO").contains("littlegolem")
    }

    /// Refuses a record of another game.
    pub fn check_game(&self) -> Result<()> {
        let refuse = |property, cause| Err(self.tree.blame(property, Error::Input(cause)));
        if let Some(game) = self.get("GM") {
            if game.value == HEX {
                return Ok(());
            }
            return refuse(game, format!("the game is not Hex, which is GM[{HEX}]"));
        }
        for &property in &self.properties {
            if let Some(sign) = self.sign_of_another_game(property) {
                let cause =
                    format!("the game is not Hex, since {sign} (if it is Hex, add GM[{HEX}])");
                return refuse(property, cause);
            }
        }
        Ok(())
    }

    /// Why this property shows that a record with no `GM` is not of Hex, if it does.
    fn sign_of_another_game(&self, property: Property) -> Option<&'static str> {
        let value = property.value.to_ascii_lowercase();
        let has_digit = value.contains(|c: char| c.is_ascii_digit());
        let sign = match property.name {
            "EV" if self.is_event_of_another_game(&value) => "the event is of another game",
            "FF" if !has_digit && !value.is_empty() && value != "hex" => {
                "the format is another game's"
            }
            "KM" => "it has komi, as Go does",
            "HA" => "it has a handicap, as Go does",
            "TB" | "TW" => "it has territory, as Go does",
            "RE" if has_digit && value.starts_with(['b', 'w']) => "it was won on points",
            "RU" if !value.contains("hex") && !value.contains("swap") => {
                "it names a set of rules, as Go does"
            }
            "R" => "it has moves for a player other than B and W",
            "B" | "AB" if self.opens_as_go(property) => "it opens as a game of Go does",
            _ => return None,
        };
        Some(sign)
    }

    /// Little Golem's events start with their game, as in `go9.ch.1.1.1`. A game outside any has
    /// `null`.
    fn is_event_of_another_game(&self, event: &str) -> bool {
        let words: Vec<_> = event.split(|c: char| !c.is_ascii_alphabetic()).collect();
        let is_dotted = event.contains('.') && !event.contains(' ') && !words[0].is_empty();
        let names_game = is_dotted || self.names_little_golem() || words.contains(&"go");
        names_game && !words.contains(&"hex") && !["", "null"].contains(&event)
    }

    /// Whether this is the first stone, is written in two letters, and stands where nothing tells
    /// Hex from Go.
    fn opens_as_go(&self, black: Property) -> bool {
        let is_first = self
            .first_of(&["B", "W", "AB"])
            .is_some_and(|first| first.name == black.name);
        let suits_go = self.names_little_golem()
            || self
                .get("SZ")
                .is_none_or(|size| GO_SIZES.contains(&size.value));
        is_first
            && is_letter_pair(black.value)
            && suits_go
            && !self.lower_case("EV").contains("hex")
    }

    /// Whether `W` stands for Black, and `B` for White.
    pub fn is_reversed(&self) -> bool {
        let white_opens = self
            .first_of(&["B", "W"])
            .is_some_and(|mv| mv.name == "W" && is_letter_pair(mv.value));
        white_opens && (self.names_little_golem() || self.get("GM").is_none())
    }

    /// Whether it is from HexGui before 0.10, which writes `swap-pieces` for `swap-sides`.
    pub fn swaps_sides(&self) -> bool {
        let program = self.lower_case("AP");
        let minor = program
            .strip_prefix("hexgui:0.")
            .and_then(|rest| rest.split('.').next()?.parse().ok());
        minor.is_some_and(|minor: u32| minor < 10)
    }

    /// The players, the event and the comment on the game, as far as they are stated.
    pub fn title(&self) -> String {
        let stated = |names: &[&str]| -> Vec<&str> {
            let values = names
                .iter()
                .filter_map(|name| self.get(name))
                .map(|property| property.value);
            values
                .filter(|value| !["", "null"].contains(value))
                .collect()
        };
        let players = stated(&["PB", "PW"]).join(" v ");
        let mut parts = stated(&["EV", "GC"]);
        if !players.is_empty() {
            parts.insert(0, &players);
        }
        parts.join(", ").replace("\\]", "]")
    }
}

fn is_letter_pair(word: &str) -> bool {
    word.len() == 2 && word.bytes().all(|byte| byte.is_ascii_alphabetic())
}
