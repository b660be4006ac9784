/** Loaded through mocha's --require: makes every suite run on the lab. */
import { selectFleet } from '../fleet/mocha.js';

selectFleet('lab');
