// Bundles src/ into one file. Loading it takes a fraction of the time that loading the hundreds of
// modules in it does, and cron pays that time at every run.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = dirname(fileURLToPath(import.meta.url));
const DIST = join(ROOT, 'dist');
const ENTRY = join(DIST, 'cli', 'main.cjs');
const forPackage = process.argv.includes('--package');

if (forPackage) installToolsIfMissing();
const { outputFiles, metafile } = await bundle();
const files = [
  { path: join(DIST, 'THIRD-PARTY-NOTICES.txt'), text: await noticesFor(metafile.inputs) },
  ...outputFiles.map(({ path, text }) => ({ path, text: inAscii(text) })),
];
for (const file of files) await writeAtomically(file);
if (forPackage) await removeAllBut(files.map(({ path }) => path));

/** npm may run `prepare` without the devDependencies, as `npm pack` does in a new clone. */
function installToolsIfMissing() {
  if (existsSync(join(ROOT, 'node_modules', 'esbuild'))) return;
  execSync('npm ci --global=false --include=dev --ignore-scripts', { cwd: ROOT });
}

async function bundle() {
  const { build } = await import('esbuild');
  const { dependencies } = JSON.parse(await readFile(join(ROOT, 'package.json'), 'utf8'));
  return build({
    absWorkingDir: ROOT,
    entryPoints: ['src/cli/main.ts'],
    // As deep as a module in src/*/, so that paths relative to import.meta.url still hold.
    outfile: ENTRY,
    bundle: true,
    // CommonJS starts faster. What src/ imports with import() is still evaluated only when needed.
    format: 'cjs',
    platform: 'node',
    target: 'node20.19',
    // npm installs the dependencies: ssh2 has a native addon, and the others are seldom needed.
    // A library that is to be inlined belongs in devDependencies, so that it ships only once.
    external: Object.keys(dependencies),
    define: { 'import.meta.url': 'bundleUrl' },
    banner: {
      js: "'use strict';\nconst bundleUrl = require('node:url').pathToFileURL(__filename).href;",
    },
    // Less to scan at each start. Names stay and lines are short, so stack traces can be read.
    minifyWhitespace: true,
    lineLimit: 400,
    metafile: true,
    write: false,
  });
}

/** Node loads ASCII faster. esbuild escapes all else itself, except in regular expressions. */
function inAscii(code) {
  const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return code.replace(/[\u0080-\uffff]/g, escape);
}

async function noticesFor(inputs) {
  const folders = Object.keys(inputs).flatMap(
    (input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? [],
  );
  const notices = await Promise.all([...new Set(folders)].sort().map(noticeOf));
  const heading = 'The files in this folder contain the following libraries.';
  return `${[heading, ...notices].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}

async function noticeOf(folder) {
  const read = (name) => readFile(join(ROOT, folder, name), 'utf8');
  const { name, version } = JSON.parse(await read('package.json'));
  const licence = (await readdir(join(ROOT, folder))).find((file) => /^licen[cs]e/i.test(file));
  if (!licence) throw new Error(`${name} has no licence file to pass on: list it in dependencies`);
  return `${name} ${version}\n\n${(await read(licence)).trim()}`;
}

async function writeAtomically({ path, text }) {
  const temporary = `${path}.${process.pid}.tmp`;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(temporary, text);
  await rename(temporary, path);
}

async function removeAllBut(paths) {
  const kept = new Set([...paths, ...paths.map(dirname)]);
  for (const name of await readdir(DIST, { recursive: true })) {
    const path = join(DIST, name);
    if (!kept.has(path)) await rm(path, { recursive: true, force: true });
  }
}
