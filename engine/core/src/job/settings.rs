//! Settings: choices of a solver or a search that change its speed, and never its results.

use std::{collections::BTreeMap, ops::RangeInclusive};

use serde::Serialize;

use crate::rules::{Error, Result, text::quote};

/// One thing that can be set, as a solver or a search declares it.
///
/// ```
/// use foregone_core::job::{Setting, Settings};
///
/// let batch = Setting::number("batch", "How many requests go together", 256, 1..=1024, &[16]);
/// assert_eq!(Settings::default().number(&batch)?, 256);
/// assert_eq!(Settings::default().with("batch", "16").number(&batch)?, 16);
/// assert!(Settings::default().with("batch", "0").number(&batch).is_err());
/// # Ok::<(), foregone_core::rules::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
pub struct Setting {
    /// Its name, in lower case with hyphens.
    pub name: &'static str,
    /// What it does, in one sentence without a full stop.
    pub about: &'static str,
    /// Its value when none is chosen.
    pub default: String,
    /// Values that it takes, with the default among them. The tests try each.
    pub values: Vec<String>,
    /// The other values that it takes, in words, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub also: Option<String>,
    #[serde(skip)]
    range: Option<RangeInclusive<u64>>,
}

impl Setting {
    /// A setting that takes one of these words. The first is the default.
    pub fn one_of(name: &'static str, about: &'static str, values: &[&str]) -> Setting {
        Setting {
            name,
            about,
            default: values[0].into(),
            values: values.iter().map(ToString::to_string).collect(),
            also: None,
            range: None,
        }
    }

    /// A setting that is `on`, unless it is set to `off`.
    pub fn switch(name: &'static str, about: &'static str) -> Setting {
        Setting::one_of(name, about, &["on", "off"])
    }

    /// A setting that takes any whole number in a range. `others` are worth trying.
    pub fn number(
        name: &'static str,
        about: &'static str,
        default: u64,
        range: RangeInclusive<u64>,
        others: &[u64],
    ) -> Setting {
        let mut values = vec![default];
        values.extend(others.iter().filter(|&&other| other != default));
        Setting {
            name,
            about,
            default: default.to_string(),
            values: values.iter().map(ToString::to_string).collect(),
            also: Some(format!(
                "a whole number from {} to {}",
                range.start(),
                range.end()
            )),
            range: Some(range),
        }
    }

    /// Lets it take other values too, which `also` describes. Its owner reads and checks those.
    #[must_use]
    pub fn or(self, also: impl Into<String>) -> Setting {
        Setting {
            also: Some(also.into()),
            ..self
        }
    }

    /// The error for a value that it does not take.
    pub fn refusal(&self, value: &str) -> Error {
        let taken = match (&self.range, &self.also) {
            (Some(_), Some(also)) => also.clone(),
            (_, Some(also)) => format!("{}, or {also}", self.values.join(", ")),
            (_, None) => self.values.join(", "),
        };
        let name = self.name;
        Error::Input(format!(
            "{name} cannot be {}; it takes {taken}",
            quote(value)
        ))
    }
}

/// The values that a user has chosen, by the names of their settings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Settings(BTreeMap<String, String>);

impl Settings {
    /// Chooses a value. Letter case and surrounding spaces do not matter.
    #[must_use]
    pub fn with(mut self, name: &str, value: &str) -> Settings {
        let name = name.trim().to_lowercase().replace('_', "-");
        self.0.insert(name, value.trim().to_lowercase());
        self
    }

    /// The names and values that were chosen.
    pub fn chosen(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (&**name, &**value))
    }

    /// The value that was chosen for the setting of this name, if any was. It is not checked.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Refuses a name that is not among `declared`, or a value that its setting does not take.
    /// `owner` says whose settings they are, as in `the search of hex:7x7`. A value that only
    /// [`Setting::or`] allows is left for its owner to check.
    ///
    /// ```
    /// use foregone_core::job::{Setting, Settings};
    ///
    /// let declared = [Setting::switch("mirror", "Uses the symmetry of the board")];
    /// let check = |name, value| Settings::default().with(name, value).check(&declared, "it");
    /// assert!(check("Mirror", "OFF").is_ok());
    /// assert!(check("mirror", "half").is_err());
    /// assert_eq!(
    ///     check("mirorr", "off").unwrap_err().to_string(),
    ///     "it has no setting 'mirorr'; it has: mirror"
    /// );
    /// ```
    pub fn check(&self, declared: &[Setting], owner: &str) -> Result<()> {
        for (name, _) in self.chosen() {
            let Some(setting) = declared.iter().find(|setting| setting.name == name) else {
                let known: Vec<_> = declared.iter().map(|setting| setting.name).collect();
                let known = if known.is_empty() {
                    "it has none".into()
                } else {
                    format!("it has: {}", known.join(", "))
                };
                let name = quote(name);
                return Err(Error::Input(format!(
                    "{owner} has no setting {name}; {known}"
                )));
            };
            self.check_value(setting)?;
        }
        Ok(())
    }

    fn check_value(&self, setting: &Setting) -> Result<()> {
        let value = self.text(setting)?;
        let is_listed = setting.values.iter().any(|known| known == value);
        if setting.range.is_some() && !is_listed {
            self.number(setting)?;
        }
        Ok(())
    }

    /// The value of a setting. One that only [`Setting::or`] allows is for the caller to check.
    pub fn text<'a>(&'a self, setting: &'a Setting) -> Result<&'a str> {
        let value = self.get(setting.name).unwrap_or(&setting.default);
        if setting.also.is_some() || setting.values.iter().any(|known| known == value) {
            Ok(value)
        } else {
            Err(setting.refusal(value))
        }
    }

    /// The value of a [`Setting::switch`].
    pub fn is_on(&self, setting: &Setting) -> Result<bool> {
        Ok(self.text(setting)? == "on")
    }

    /// The value of a [`Setting::number`].
    pub fn number(&self, setting: &Setting) -> Result<u64> {
        let value = self.text(setting)?;
        let is_in_range = |number: &u64| setting.range.as_ref().is_none_or(|r| r.contains(number));
        let number = value.parse().ok().filter(is_in_range);
        number.ok_or_else(|| setting.refusal(value))
    }
}
