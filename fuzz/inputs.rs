//! Well-formed inputs for each parser, which the fuzzer and the seeded tests then mutate.

use foregone::engine::Catalog;

/// The parsers that are commands, and the options that keep each of their requests short.
pub const PROTOCOLS: [&str; 2] = ["htp", "uhp"];
pub const PROTOCOL_OPTIONS: &str = "--time-limit 2ms --memory 40M --threads 1 --quiet";
/// A line break, which is in the name of no case of a suite.
pub const NO_CASE: &str = "\n";

const NAMES: &str = "hex:5x2..4+misere pawns:any pawns:4x1..3 bridge:3:2+misere octal:4.07:1..9 subtraction:2,3,7:50+misere \
    slide:2x3+blank-first hive:QAAG+no-repetition mnk:3x4:3+misere positional:@example+maker-breaker Kayles:9 Hex5x4 15-puzzle \
    connect4:4..5x6 Connect-4";

const JOBS: &[&str] = &[
    "# A night's work\r\nHex 3x3 --from 'b2 a1' --threads 1\n\nhex:2..3x2 --each-limit 1m;;",
    "foregone solve \"pawns:4x3\" --pieces=2 --memory 1G # endgames",
    "hex:2 --set order=b2/a1/a2/b1 --set strides=3/1\nconnect4:4x4 --set order=2/3/1/4",
    "pawns:4x3+chess --plies 2 --checkpoint-every 90s",
];

const SUITES: &[&str] = &[
    "# Mine\r\n'solve hex:3 --threads=1',,\n\nforegone prove hex:4 “a1 b2” --json # quick",
    "hex:3 --distance && lookup hex:3 - <lines.txt",
];

const FOLDS: &[&str] = &["1/5", "2..5/5", "1, 3..4,9/10"];

const POSITIONS: &[&str] = &[
    concat!("hive\n", include_str!("../tests/inputs/hive.pgn")),
    concat!(
        "hive\n",
        include_str!("../tests/inputs/hive-boardspace.sgf")
    ),
    concat!(
        "hive\n",
        include_str!("../tests/inputs/hive-mark-onto-piece.txt")
    ),
    concat!(
        "hive+queen-first\n",
        include_str!("../tests/inputs/hive-queen-first.txt")
    ),
    concat!(
        "slide\n",
        include_str!("../tests/inputs/slide-size-line.txt")
    ),
    concat!(
        "pawns\n",
        include_str!("../tests/inputs/pawns-full-fen.txt")
    ),
    concat!(
        "bridge\n",
        include_str!("../tests/inputs/bridge-pbn-hands.txt")
    ),
    concat!(
        "domineering\n",
        include_str!("../tests/inputs/domineering-bars.txt")
    ),
    "mnk:3x3:3\n x | o |  \n---+---+---\n   | x |  \n---+---+---\n   |   |  \no",
    "connect4\n1. 4453 d3, [2, 1] 7-7",
    "connect4:3x4\n1 2 3 4\n|.|.|.|.|\n|.|o|.|.|\n|x|x|.|.|\no 3 1",
    "connect4:9x10\n10 1 10 j3",
    "chomp\nx o o\no o",
    "hex\nhttps://hexworld.org/board/#3c1,b1:sc3:rw,a1",
    "hex\n a b\n1|.| |\n2|W|.|\nb to move a1pass",
    "hex\n..b/.w./... b 1. a1, c3",
    "pawns\nppp/3/PPP w b2 axb2",
    "pawns+chess+forced-capture\n3/2p/p2/Pp1/3/3/1PP/3 w - b6 0 3 axb6e.p. c7xb6",
    "puppies-kittens:20\n7,10 ->take 2 kittens ->take 1 from both",
    "bridge:3\nWest K J, East A Q, East leads",
    "pawns:any\npp12/14/PP12 w a1-a2",
    "bridge\n10,3 4,2 w 10",
    "bridge\nKJ.K.A AQ.A.K w hK",
    "nim+misere\n(3, 4, 5) ->3,2,5",
    "octal:0.77\n1000000000000,27 ->1000000000000,20,5",
    "slide\n[[1,2,3],[4,5,6],[7,_,8]] 8",
    "slide\n123/456/708",
    "mnk:3x3:3\nx../.o./... x c3",
    "domineering:4x4\na1a2 b1c1",
    "toads\n| T | t | _ | F | toads 2-3 4",
    "hive\nBase+MLP;InProgress;Black[3];wB1;bP wB1-;wQ /wB1;bQ bP\\;wM -wB1",
];

const RECORDS: &[&str] = &[
    "(;EV[hex.1]PB[a]]PW[b\\]SZ[4];W[cb])\n(;GM[11]SZ[3];B[b2])",
    "Final: trmph.com/hex/board#3,b1b1",
    "(;FF[4]GM[11]SZ[4:3]AB[a1][b2]AW[d1]PL[W]C[a \\] b];W[a3](;B[c1];W[resign])(;B[d3]))",
    "(;FF[4]EV[hex.mc]SZ[5];W[cc];B[swap];W[ab];B[resign])",
];

const GAME_FILES: &[&str] = &[
    "positional\n# lines\na b c\nc,d,e\r\n",
    "poset\na b\nb c\na\td\ne\n",
    "poset\nMy poset\n---\na b c\nb c\nc\n",
    "poset\n| above | below |\n|---|---|\n| 'e\u{301}' | é2 |\n",
    "graph\nstart a\na b\nb a\nb end # last\n",
    "graph\nCastle moves,\n,\n,target,source,weight\n0,\"(0, 1)\",New York,1.5\n",
    "graph\n4 4\n1 2\n2 3\n3 4\n1 3\nwin: 4\n",
    "graph\n(1, 1) (0, 1) {'w': 2}\n",
];

const MATRICES: &[&str] = &[
    include_str!("../tests/inputs/lrs-no-blank.txt"),
    include_str!("../tests/inputs/one-row-per-cell.csv"),
    include_str!("../tests/inputs/r-data-frame.txt"),
    include_str!("../tests/inputs/pandas-no-index.csv"),
    include_str!("../tests/inputs/row-min.csv"),
    include_str!("../tests/inputs/column-max.csv"),
    include_str!("../tests/inputs/numpy-print.txt"),
    include_str!("../tests/inputs/nashpy-printed-game.txt"),
    "(array([[3,0],[5,1]]), array([[3,5],[0,2]], dtype=int8))",
    "[[(3,3),(0,5)],[(5,0),(1,2)]]",
    "Entry\n  Fight Yield\nEnter -1,-1 1/2,0.5\n\"Stay out\" (0, 2) 0;2\n",
    "2 2\n3 0\n5 1e0\n\n3 5\n0 40%\n",
    ",a,b\r\nx,\"1,2\",\"3,4\"\r\ny,\"0,0\",\"2,1\"\r\n",
    "| | H | T |\n|---|---|---|\n| H | 1 | -1 |\n| T | -1 | 1 |\n",
    "NFG 1 R \"t\" { \"A\" \"B\" } { 2 2 }\n1 1 0 2 0 2 1/3 1",
    "NFG 1 R \"t\" { \"A\" \"B\" }\n{ { \"1\" \"2\" } { \"1\" } } \"\"\n{ { \"\" 1, 1 } { \"x\" 0, 2.5 } }\n1 2",
];

const VALUES: &[&str] = &[
    "{2|-1/2} + *2 - 0.75",
    "+-{0,{{2|0},2Tiny(2)|{2|0},Miny(2)}}",
    "{5/2||2|{0||v<2>|-1}|||^[2]*}",
    "-1^3*2 +- (1, 1*)",
    "domineering ../.# - toads T t . F + nim 3,4",
    "-chomp:2x3 c2",
];

const BATCHES: &[&str] = &[
    "Sample\ngame,position,to_move\nhex:2x2,\"b./.. w\",white\r\n\na1\n",
    "12 3\n34 -1\n",
    "game;position\nhex:2x2;a1\n",
    "{\"game\":\"hex:2x2\",\"position\":\"b1\"}\n",
];

/// A game's name, and then each cell and the player to move as a digit.
const ARRAYS: &[&str] = &[
    "hex:2x3\n0102001",
    "hex:2+misere\n00001\n12002",
    "connect4:2x4\n120000002",
    "mnk:2x3:3\n0000102",
    "positional:@example\n00000001",
    "pawns:3x2\n1100221",
    "pawns:5x2+chess\n00110022001",
];

/// The output of `bench --json`, now and in release 0.1.0.
const TIMINGS: &[&str] = &[
    r#"{"cases":[{"name":"hex:2","threads":1,"seconds":0.5,"runs":[0.5,0.6,0.7],"median_seconds":0.6,
        "cpu_seconds":0.5,"peak_memory":9000000,"work":{"nodes":20},"reference_seconds":[0.1,0.1,0.2]}],"version":"0.1.0"}"#,
    r#"{"cases":[{"name":"hex:2","threads":1,"seconds":2.5}],"version":"0.1.0"}"#,
];

const REQUESTS: &[&str] = &[
    "GET /api/games\nHost: localhost:8080",
    "GET /api/lookup?game=hex:2%2Bmisere&position=a1+b2&moves=false\nUser-Agent: Mozilla/5.0",
    "GET /?game=hex:2\nHost: [::1]\nReferer: http://[::1]/\nSec-Fetch-Site: same-origin",
    "POST /api/lookup\nHost: 127.0.0.1\nOrigin: http://127.0.0.1\n\n{\"game\":\"pawns:2\",\"positions\":[\"\",\"a2\"]}",
];

/// What the explorer's page sends, and the topics that it asks about.
const QUESTIONS: &[&str] = &[
    r#"{"game":"hex:2","position":"a1","moves":["b1"],"undone":["a2"],"spots":["b2"],"text":"b1 a2","level":3}"#,
    r#"{"game":"bridge:2","position":"KJ AQ w","moves":["K"],"text":"KJ AQ e","seed":7,"players":["A","B"],"first_number":4}"#,
];
const TOPICS: &str = "view read edit values overview search choice review mistakes statistics";

const HTP: &str = "1 boardsize 4 3\nplay b a1\nplay white swap-pieces # no\nshowboard\nundo\ntime_left b 5 0\nall_legal_moves\n\
    dfpn-solve-state white\nparam_dfpn threads 2\nknown_command play\ngenmove w\nfinal_score\nclear_board\n\
    hexgui-analyze_commands\nparam_game allow_swap 1\nparam_dfpn timelimit 0.5\n# interrupt\ntime_left\nloadsgf \"a #b\" 1\n";

const UHP: &str = "info\nnewgame Base+MLP;InProgress;Black[1];wB1\nplay bP wB1-\nvalidmoves\nplay wQ /wB1\npass\nundo 1\n\
    bestmove depth 1\nbestmove time 00:00:01\noptions\noptions set MaxHelperThreads 1\nperft 1\n\
    bestmove depth 0\noptions set ThreefoldRepetition True\n";

/// Panics if there is no such parser.
pub fn seeds(parser: &str) -> Vec<Vec<u8>> {
    let catalog = Catalog::standard();
    let examples = catalog.families().iter().map(|family| family.example);
    let owned = |texts: &[&str]| {
        texts
            .iter()
            .map(|&text| text.to_owned())
            .collect::<Vec<_>>()
    };
    let texts: Vec<String> = match parser {
        "names" => NAMES
            .split(' ')
            .chain(examples.map(|[name, _]| name))
            .map(String::from)
            .collect(),
        "positions" => examples
            .map(|example| example.join("\n"))
            .chain(owned(POSITIONS))
            .collect(),
        "records" => owned(RECORDS),
        "game-files" => owned(GAME_FILES),
        "matrices" => owned(MATRICES),
        "values" => owned(VALUES),
        "batches" => owned(BATCHES),
        "jobs" => owned(JOBS),
        "suites" => owned(SUITES),
        "folds" => owned(FOLDS),
        "arrays" => owned(ARRAYS),
        "timings" => owned(TIMINGS),
        "requests" => {
            let mut requests = owned(REQUESTS);
            for topic in TOPICS.split(' ') {
                let ask = |question| format!("POST /explorer/{topic}\n\n{question}");
                requests.extend(QUESTIONS.iter().map(ask));
            }
            requests
        }
        "htp" => vec![HTP.into()],
        "uhp" => vec![UHP.into()],
        "tables" | "checkpoints" => {
            return (0..40)
                .chain(224..227)
                .map(|file| vec![file, file, 0, 9, 1, 1])
                .collect();
        }
        _ => panic!("there is no parser {parser}"),
    };
    texts.into_iter().map(String::into_bytes).collect()
}
