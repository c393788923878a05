// The tests that run in Firefox too: clicks, keys, the focus and failed requests, where browsers differ, and the results.

import "./clicks.test.js";
import "./words.test.js";
