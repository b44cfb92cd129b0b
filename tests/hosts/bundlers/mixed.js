// One module imports the package and another requires it. A bundle must still hold it once.
import './main.js';
import './requires.cjs';
