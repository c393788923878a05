// Every test, in one process, so that the browser starts only once.

import "./essential.js";
import "./explorer.test.js";
import "./games.test.js";
import "./access.test.js";
