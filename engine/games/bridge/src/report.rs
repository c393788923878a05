//! The classic questions of One-Suit Bridge, answered by going through every deal up to some size.

use foregone_core::{
    entry::{Block, Example, Finding, Folder, Report, Request},
    job::Job,
    kit::subsets::members,
    rules::{Error, Result, text::grouped},
};
use serde_json::json;

use super::{rules::Deal, survey::Survey};

/// The size that the report goes up to, unless its topic names another, and the most that it may.
const USUAL_CARDS: usize = 10;
const MOST_CARDS: usize = 12;
/// The weakest hands are printed up to this size, and counted beyond it. The JSON has them all.
const PRINTED_CARDS: usize = 5;

pub fn report(request: &Request, folder: &Folder, job: &Job) -> Result<Report> {
    if request.has_variant(Some("misere"))? {
        return Err(Error::Input(
            "the report is about the normal game alone".into(),
        ));
    }
    let cards = super::cards(request)?.unwrap_or(USUAL_CARDS);
    if cards > MOST_CARDS {
        return Err(Error::Refused(format!(
            "the report goes through every deal, of at most {MOST_CARDS} cards a hand"
        )));
    }
    // One of the tests for the lead looks at a deal with two cards more.
    let questions = Questions {
        survey: Survey::new(cards + 1, folder, job)?,
        cards,
    };
    let findings = [
        questions.weakest_hands(),
        questions.lead_matters(),
        questions.tells(),
        questions.advantage(),
        questions.ducking(),
    ];
    let checked = format!(
        "on every deal of 1 to {cards} cards a hand, from the table of {}",
        questions.survey.game()
    );
    Ok(Report::new(
        "bridge",
        findings
            .into_iter()
            .map(|finding| Finding {
                checked: checked.clone(),
                ..finding
            })
            .collect(),
    ))
}

struct Questions {
    survey: Survey,
    cards: usize,
}

fn hand(deal: Deal) -> Vec<usize> {
    members(deal.leaders.reverse_bits())
        .map(|from_top| 128 - from_top)
        .collect()
}

impl Questions {
    fn deals(&self) -> impl Iterator<Item = Deal> {
        (1..=self.cards).flat_map(Survey::deals)
    }

    fn example(&self, position: Option<String>) -> Option<Example> {
        position.map(|position| Example::new(self.survey.game(), position))
    }

    fn matters(&self, deal: Deal) -> bool {
        self.survey.on_lead(deal) != self.survey.off_lead(deal)
    }

    fn weakest_hands(&self) -> Finding {
        let (mut data, mut printed, mut counted, mut example) =
            (Vec::new(), Vec::new(), Vec::new(), None);
        for (cards, leads) in (1..=self.cards).flat_map(|cards| [(cards, true), (cards, false)]) {
            let tricks = |deal| {
                if leads {
                    self.survey.on_lead(deal)
                } else {
                    self.survey.off_lead(deal)
                }
            };
            // Lowering a card trades it for the opponent's just below.
            let lowered = |deal: Deal| {
                members(deal.leaders >> 1 & !deal.leaders).map(move |card| Deal {
                    leaders: deal.leaders ^ 3 << card,
                    ..deal
                })
            };
            let mut by_tricks = vec![Vec::new(); cards + 1];
            Survey::deals(cards)
                .filter(|&deal| lowered(deal).all(|lower| tricks(lower) < tricks(deal)))
                .for_each(|deal| by_tricks[tricks(deal)].push(deal));
            let lead = if leads { "on" } else { "off" };
            for (tricks, deals) in by_tricks.iter().enumerate().skip(1) {
                let hands: Vec<_> = deals.iter().copied().map(hand).collect();
                if cards <= PRINTED_CARDS {
                    let shown: Vec<_> = hands
                        .iter()
                        .map(|hand| {
                            hand.iter()
                                .map(usize::to_string)
                                .collect::<Vec<_>>()
                                .join(",")
                        })
                        .collect();
                    printed.push([
                        cards.to_string(),
                        lead.into(),
                        tricks.to_string(),
                        shown.join("  "),
                    ]);
                    example = deals
                        .first()
                        .filter(|_| leads && 2 * tricks <= cards + 1)
                        .copied()
                        .or(example);
                }
                data.push(
                    json!({"cards": cards, "on_lead": leads, "tricks": tricks, "hands": hands}),
                );
            }
            let counts: Vec<_> = by_tricks[1..]
                .iter()
                .map(|deals| deals.len().to_string())
                .collect();
            counted.push([cards.to_string(), lead.into(), counts.join(" ")]);
        }
        Finding {
            id: "weakest_hands",
            question: "What are the weakest hands that take 1, 2, 3, ... tricks?".into(),
            answer:
                "These, in which lowering any card costs a trick. Cards are numbered from 1, the lowest of the deal."
                    .into(),
            example: self.example(example.map(|deal| self.survey.show(deal))),
            data: data.into(),
            blocks: vec![
                Block::rows(["cards", "lead", "tricks", "weakest hands"], printed),
                Block::rows(["cards", "lead", "how many take 1, 2, 3, ... tricks"], counted),
            ],
            ..Finding::default()
        }
    }

    fn lead_matters(&self) -> Finding {
        let count = |cards| {
            (
                cards,
                Survey::deals(cards).count(),
                Survey::deals(cards)
                    .filter(|&deal| self.matters(deal))
                    .count(),
            )
        };
        let counts: Vec<_> = (1..=self.cards).map(count).collect();
        let most = self
            .deals()
            .map(|deal| {
                self.survey
                    .on_lead(deal)
                    .abs_diff(self.survey.off_lead(deal))
            })
            .max()
            .unwrap_or(0);
        let listed: Vec<_> = counts.iter().map(|count| count.2.to_string()).collect();
        Finding {
            id: "lead_matters",
            question: "In how many deals does it matter who leads?".into(),
            answer: format!(
                "In {} deals of 1 to {} cards. The most that it changes is {most}, in tricks.",
                listed.join(", "),
                self.cards
            ),
            example: self.example(self.deals().find(|&deal| self.matters(deal)).map(|deal| self.survey.show(deal))),
            data: counts
                .iter()
                .map(|(cards, deals, matters)| json!({"cards": cards, "deals": deals, "lead_matters": matters}))
                .collect(),
            blocks: vec![Block::rows(
                ["cards", "deals", "the lead matters"],
                counts.iter().map(|&(cards, deals, matters)| [cards, deals, matters].map(grouped)),
            )],
            ..Finding::default()
        }
    }

    /// Tries tests for whether the lead matters, simplest first.
    fn tells(&self) -> Finding {
        let survey = &self.survey;
        let alternates = |deal: Deal| {
            (deal.leaders ^ deal.leaders >> 1).trailing_ones() as usize >= 2 * deal.cards - 1
        };
        let lead_value = |deal, lead| survey.replies(deal, lead).map(|(_, tricks)| tricks).min();
        let indifferent = |deal: Deal| {
            members(deal.leaders).all(|lead| lead_value(deal, lead) == Some(survey.on_lead(deal)))
        };
        let exit_gains = |deal: Deal| {
            survey.on_lead(Deal {
                leaders: deal.leaders << 2 | 1,
                cards: deal.cards + 1,
            }) > survey.on_lead(deal)
        };
        let tests: [(&str, &dyn Fn(Deal) -> bool); 4] = [
            ("the two lowest cards are in different hands", &|deal| {
                (deal.leaders ^ deal.leaders >> 1) & 1 == 1
            }),
            (
                "the cards alternate between the hands, and each has an even number",
                &|deal| alternates(deal) && deal.cards % 2 == 0,
            ),
            ("whoever leads, all leads are equally good", &|deal| {
                indifferent(deal) && indifferent(deal.swapped())
            }),
            (
                "whoever leads would gain a trick from an exit card: two new lowest cards, of which the leader gets the lower",
                &|deal| exit_gains(deal) && exit_gains(deal.swapped()),
            ),
        ];
        let errors = |test: &dyn Fn(Deal) -> bool| {
            let wrong = self
                .deals()
                .filter(|&deal| test(deal) != self.matters(deal));
            wrong.fold([0usize; 2], |[alarms, misses], deal| {
                if self.matters(deal) {
                    [alarms, misses + 1]
                } else {
                    [alarms + 1, misses]
                }
            })
        };
        let results = tests.map(|(words, test)| (words, errors(test)));
        let first = |wanted: fn([usize; 2]) -> bool| {
            results
                .iter()
                .find(|(_, errors)| wanted(*errors))
                .map(|(words, _)| words)
        };
        let exact = first(|errors| errors == [0, 0])
            .map_or("None of the tests below is exact.".into(), |words| {
                format!("It matters exactly when {words}.")
            });
        let sure = first(|[alarms, misses]| alarms == 0 && misses > 0)
            .map(|words| format!(" It always matters when {words}."));
        let needed = first(|[alarms, misses]| alarms > 0 && misses == 0)
            .map(|words| format!(" It never matters unless, {words}."));
        Finding {
            id: "how_to_tell",
            question: "What is the simplest way to tell whether the lead matters?".into(),
            answer: exact + &sure.unwrap_or_default() + &needed.unwrap_or_default(),
            example: self.example(
                self.deals().find(|&deal| self.matters(deal) && !alternates(deal)).map(|deal| survey.show(deal)),
            ),
            data: results
                .iter()
                .map(|(test, [alarms, misses])| json!({"test": test, "false_alarms": alarms, "misses": misses}))
                .collect(),
            blocks: vec![Block::rows(
                ["false alarms", "misses", "test"],
                results.map(|(test, [alarms, misses])| [grouped(alarms), grouped(misses), test.into()]),
            )],
            ..Finding::default()
        }
    }

    fn advantage(&self) -> Finding {
        let helped: Vec<_> = self
            .deals()
            .filter(|&deal| self.survey.on_lead(deal) > self.survey.off_lead(deal))
            .collect();
        let shown = helped
            .first()
            .copied()
            .or_else(|| self.deals().find(|&deal| self.matters(deal)));
        Finding {
            id: "lead_advantage",
            question: "With one suit, is leading ever an advantage?".into(),
            answer: if helped.is_empty() {
                "No. Where the lead matters, it costs.".into()
            } else {
                format!("Yes, in {} deals.", helped.len())
            },
            example: self.example(shown.map(|deal| self.survey.show(deal))),
            data: json!({"deals": helped.len()}),
            ..Finding::default()
        }
    }

    fn ducking(&self) -> Finding {
        let must_duck = |deal: Deal, lead: usize| {
            let best = |wins: bool| {
                self.survey
                    .replies(deal, lead)
                    .filter(|&(reply, _)| (reply > lead) == wins)
                    .map(|(_, tricks)| tricks)
                    .min()
            };
            best(false)
                .zip(best(true))
                .is_some_and(|(ducked, won)| ducked < won)
        };
        let cases = |cards| {
            Survey::deals(cards)
                .flat_map(|deal| members(deal.leaders).map(move |lead| (deal, lead)))
                .filter(|&(deal, lead)| must_duck(deal, lead))
        };
        let smallest = (1..=self.cards).find(|&cards| cases(cards).next().is_some());
        let positions: Vec<_> = smallest
            .into_iter()
            .flat_map(cases)
            .map(|(deal, lead)| format!("{} {}", self.survey.show(deal), lead + 1))
            .collect();
        let no = |cards| {
            format!(
                "No. East must duck in these positions, which have {cards} cards a hand, and in none with fewer."
            )
        };
        Finding {
            id: "ducking",
            question: "Should one always win a trick when able?".into(),
            answer: smallest.map_or("Yes, in the deals of these sizes.".into(), no),
            example: self.example(positions.last().cloned()),
            data: json!({"always": smallest.is_none(), "cards": smallest, "positions": positions}),
            blocks: smallest
                .map(|_| {
                    Block::rows(
                        ["West, East, the leader and the card led"],
                        positions.iter().map(|at| [at.clone()]),
                    )
                })
                .into_iter()
                .collect(),
            ..Finding::default()
        }
    }
}
