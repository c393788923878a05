//! The classic questions of One-Suit Bridge, answered by going through every deal up to some size.

use foregone_core::{
    entry::{Block, Example, Finding, Folder, Report, Request},
    job::Job,
    kit::subsets::members,
    rules::{Error, Result, text::grouped},
};
use serde_json::json;

use super::{name, rules::Deal, survey::Survey};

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
    let cards = name::cards(request)?.unwrap_or(USUAL_CARDS);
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
    let mut findings = vec![
        questions.weakest_hands(),
        questions.lead_matters(),
        questions.how_to_tell(),
        questions.advantage(),
        questions.ducking(),
    ];
    let checked = format!(
        "on every deal of 1 to {cards} cards a hand, from the table of {}",
        questions.survey.game()
    );
    for finding in &mut findings {
        finding.checked.clone_from(&checked);
    }
    Ok(Report::new("bridge", findings))
}

struct Questions {
    survey: Survey,
    cards: usize,
}

/// In how many deals of one size it matters who leads.
struct LeadCount {
    cards: usize,
    deals: usize,
    matters: usize,
}

/// A test for whether the lead matters, with the number of deals in which it is wrong.
struct TestResult {
    test: &'static str,
    false_alarms: usize,
    misses: usize,
}

fn joined(numbers: impl Iterator<Item = usize>, between: &str) -> String {
    let numbers: Vec<String> = numbers.map(|number| number.to_string()).collect();
    numbers.join(between)
}

/// Whether the cards alternate between the hands.
fn alternates(deal: Deal) -> bool {
    (deal.leaders ^ deal.leaders >> 1).trailing_ones() as usize >= 2 * deal.cards - 1
}

/// The numbers of the leader's cards, from the highest down.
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

    /// For each number of tricks, the deals of one size in which the hand takes that many, and
    /// would take fewer if any of its cards were lowered.
    fn weakest_deals(&self, cards: usize, leads: bool) -> Vec<Vec<Deal>> {
        let tricks = |deal| {
            if leads {
                self.survey.on_lead(deal)
            } else {
                self.survey.off_lead(deal)
            }
        };
        let mut by_tricks = vec![Vec::new(); cards + 1];
        for deal in Survey::deals(cards) {
            // Lowering a card trades it for the opponent's card just below it.
            let mut lowered = members(deal.leaders >> 1 & !deal.leaders).map(|card| Deal {
                leaders: deal.leaders ^ 3 << card,
                ..deal
            });
            if lowered.all(|lower| tricks(lower) < tricks(deal)) {
                by_tricks[tricks(deal)].push(deal);
            }
        }
        by_tricks
    }

    fn weakest_hands(&self) -> Finding {
        let mut data = Vec::new();
        let mut printed = Vec::new();
        let mut counted = Vec::new();
        let mut example = None;
        for (cards, leads) in (1..=self.cards).flat_map(|cards| [(cards, true), (cards, false)]) {
            let by_tricks = self.weakest_deals(cards, leads);
            let lead = if leads { "on" } else { "off" };
            for (tricks, deals) in by_tricks.iter().enumerate().skip(1) {
                let hands: Vec<_> = deals.iter().copied().map(hand).collect();
                if cards <= PRINTED_CARDS {
                    let shown: Vec<_> = hands
                        .iter()
                        .map(|hand| joined(hand.iter().copied(), ","))
                        .collect();
                    printed.push([
                        cards.to_string(),
                        lead.into(),
                        tricks.to_string(),
                        shown.join("  "),
                    ]);
                    if leads && 2 * tricks <= cards + 1 {
                        example = deals.first().copied().or(example);
                    }
                }
                data.push(
                    json!({"cards": cards, "on_lead": leads, "tricks": tricks, "hands": hands}),
                );
            }
            let counts = joined(by_tricks[1..].iter().map(Vec::len), " ");
            counted.push([cards.to_string(), lead.into(), counts]);
        }
        let answer = "These, in which lowering any card costs a trick. Cards are numbered from 1, \
                      the lowest of the deal.";
        Finding {
            id: "weakest_hands",
            question: "What are the weakest hands that take 1, 2, 3, ... tricks?".into(),
            answer: answer.into(),
            example: self.example(example.map(|deal| self.survey.show(deal))),
            data: data.into(),
            blocks: vec![
                Block::rows(["cards", "lead", "tricks", "weakest hands"], printed),
                Block::rows(
                    ["cards", "lead", "how many take 1, 2, 3, ... tricks"],
                    counted,
                ),
            ],
            ..Finding::default()
        }
    }

    fn lead_matters(&self) -> Finding {
        let count = |cards| LeadCount {
            cards,
            deals: Survey::deals(cards).count(),
            matters: Survey::deals(cards)
                .filter(|&deal| self.matters(deal))
                .count(),
        };
        let counts: Vec<_> = (1..=self.cards).map(count).collect();
        let difference = |deal| {
            self.survey
                .on_lead(deal)
                .abs_diff(self.survey.off_lead(deal))
        };
        let most = self.deals().map(difference).max().unwrap_or(0);
        let listed = joined(counts.iter().map(|count| count.matters), ", ");
        let answer = format!(
            "In {listed} deals of 1 to {} cards. The most that it changes is {most}, in tricks.",
            self.cards
        );
        let example = self.deals().find(|&deal| self.matters(deal));
        let mut data = Vec::new();
        let mut rows = Vec::new();
        for LeadCount {
            cards,
            deals,
            matters,
        } in counts
        {
            data.push(json!({"cards": cards, "deals": deals, "lead_matters": matters}));
            rows.push([cards, deals, matters].map(grouped));
        }
        Finding {
            id: "lead_matters",
            question: "In how many deals does it matter who leads?".into(),
            answer,
            example: self.example(example.map(|deal| self.survey.show(deal))),
            data: data.into(),
            blocks: vec![Block::rows(["cards", "deals", "the lead matters"], rows)],
            ..Finding::default()
        }
    }

    fn all_leads_are_equal(&self, deal: Deal) -> bool {
        members(deal.leaders).all(|lead| {
            let replies = self.survey.replies(deal, lead);
            replies.map(|(_, tricks)| tricks).min() == Some(self.survey.on_lead(deal))
        })
    }

    /// Whether the leader gains a trick from two new lowest cards, of which it gets the lower.
    fn exit_card_gains(&self, deal: Deal) -> bool {
        let with_exit = Deal {
            leaders: deal.leaders << 2 | 1,
            cards: deal.cards + 1,
        };
        self.survey.on_lead(with_exit) > self.survey.on_lead(deal)
    }

    fn try_test(&self, test: &'static str, predicts: impl Fn(Deal) -> bool) -> TestResult {
        let mut result = TestResult {
            test,
            false_alarms: 0,
            misses: 0,
        };
        for deal in self.deals() {
            match (predicts(deal), self.matters(deal)) {
                (true, false) => result.false_alarms += 1,
                (false, true) => result.misses += 1,
                _ => {}
            }
        }
        result
    }

    /// Tries tests for whether the lead matters, simplest first.
    fn try_tests(&self) -> [TestResult; 4] {
        [
            self.try_test("the two lowest cards are in different hands", |deal| {
                (deal.leaders ^ deal.leaders >> 1) & 1 == 1
            }),
            self.try_test(
                "the cards alternate between the hands, and each has an even number",
                |deal| alternates(deal) && deal.cards % 2 == 0,
            ),
            self.try_test("whoever leads, all leads are equally good", |deal| {
                self.all_leads_are_equal(deal) && self.all_leads_are_equal(deal.swapped())
            }),
            self.try_test(
                "whoever leads would gain a trick from an exit card: two new lowest cards, of \
                 which the leader gets the lower",
                |deal| self.exit_card_gains(deal) && self.exit_card_gains(deal.swapped()),
            ),
        ]
    }

    fn how_to_tell(&self) -> Finding {
        let results = self.try_tests();
        let first = |wanted: fn(&TestResult) -> bool| {
            results
                .iter()
                .find(|result| wanted(result))
                .map(|result| result.test)
        };
        let mut answer = match first(|result| result.false_alarms == 0 && result.misses == 0) {
            Some(test) => format!("It matters exactly when {test}."),
            None => "None of the tests below is exact.".into(),
        };
        if let Some(test) = first(|result| result.false_alarms == 0 && result.misses > 0) {
            answer += &format!(" It always matters when {test}.");
        }
        if let Some(test) = first(|result| result.false_alarms > 0 && result.misses == 0) {
            answer += &format!(" It never matters unless, {test}.");
        }
        let example = self
            .deals()
            .find(|&deal| self.matters(deal) && !alternates(deal));
        let mut data = Vec::new();
        let mut rows = Vec::new();
        for TestResult {
            test,
            false_alarms,
            misses,
        } in results
        {
            data.push(json!({"test": test, "false_alarms": false_alarms, "misses": misses}));
            rows.push([grouped(false_alarms), grouped(misses), test.into()]);
        }
        Finding {
            id: "how_to_tell",
            question: "What is the simplest way to tell whether the lead matters?".into(),
            answer,
            example: self.example(example.map(|deal| self.survey.show(deal))),
            data: data.into(),
            blocks: vec![Block::rows(["false alarms", "misses", "test"], rows)],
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

    /// Whether the follower can win the trick, but does better by losing it.
    fn must_duck(&self, deal: Deal, lead: usize) -> bool {
        let leaders_tricks = |follower_wins: bool| {
            self.survey
                .replies(deal, lead)
                .filter(|&(reply, _)| (reply > lead) == follower_wins)
                .map(|(_, tricks)| tricks)
                .min()
        };
        match (leaders_tricks(false), leaders_tricks(true)) {
            (Some(ducked), Some(won)) => ducked < won,
            _ => false,
        }
    }

    fn ducking(&self) -> Finding {
        let cases = |cards| {
            Survey::deals(cards)
                .flat_map(|deal| members(deal.leaders).map(move |lead| (deal, lead)))
                .filter(|&(deal, lead)| self.must_duck(deal, lead))
        };
        let smallest = (1..=self.cards).find(|&cards| cases(cards).next().is_some());
        let positions: Vec<_> = smallest
            .into_iter()
            .flat_map(cases)
            .map(|(deal, lead)| format!("{} {}", self.survey.show(deal), lead + 1))
            .collect();
        let no = |cards| {
            format!(
                "No. East must duck in these positions, which have {cards} cards a hand, and in \
                 none with fewer."
            )
        };
        let mut blocks = Vec::new();
        if smallest.is_some() {
            let rows = positions.iter().map(|at| [at.clone()]);
            blocks.push(Block::rows(
                ["West, East, the leader and the card led"],
                rows,
            ));
        }
        Finding {
            id: "ducking",
            question: "Should one always win a trick when able?".into(),
            answer: smallest.map_or("Yes, in the deals of these sizes.".into(), no),
            example: self.example(positions.last().cloned()),
            data: json!({"always": smallest.is_none(), "cards": smallest, "positions": positions}),
            blocks,
            ..Finding::default()
        }
    }
}
