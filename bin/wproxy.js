#!/usr/bin/env node
import { createRequire } from 'node:module';

// An import would first scan the whole bundle for its exports.
const { main } = createRequire(import.meta.url)('../dist/cli/main.cjs');

process.exitCode = await main(process.argv.slice(2));
