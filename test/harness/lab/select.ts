/** Loaded through mocha's --require: makes every suite run on the lab. */
import { selectFleet } from '../fleet/mocha.js';

selectFleet('lab');

// Saves a quarter of each PowerShell's work under Wine. The benchmark keeps .NET's default.
process.env.DOTNET_EnableWriteXorExecute = '0';
