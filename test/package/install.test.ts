/** Installs wproxy in each way that the README names. Needs git and an npm registry. */
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { cp, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const TIMEOUT_MS = 10 * 60_000;
const MAX_INSTALL_BYTES = 30_000_000;
const STALE_FILE = 'dist/cli/stale.js';
const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

/** `npm run` puts this checkout's tools on PATH, and a user's install has none of them. */
const PATH = (process.env.PATH ?? '')
  .split(delimiter)
  .filter((folder) => !folder.includes('node_modules'))
  .join(delimiter);

async function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  const env = {
    ...process.env,
    PATH,
    npm_config_audit: 'false',
    npm_config_prefer_offline: 'true',
  };
  return (await promisify(execFile)(command, args, { cwd, env, timeout: TIMEOUT_MS })).stdout;
}

/** A repository of the files as they are now, committed or not. */
async function copyCheckout(copy: string): Promise<void> {
  const listed = await run(ROOT, 'git', 'ls-files', '-z', '-co', '--exclude-standard');
  for (const file of listed.split('\0')) {
    if (file && existsSync(join(ROOT, file))) await cp(join(ROOT, file), join(copy, file));
  }
  const settings = ['user.name=test', 'user.email=test@wproxy.example', 'commit.gpgSign=false'];
  await run(copy, 'git', 'init');
  await run(copy, 'git', 'add', '.');
  await run(
    copy,
    'git',
    ...settings.flatMap((setting) => ['-c', setting]),
    'commit',
    '-qm',
    'Copy',
  );
}

describe('the package', function () {
  this.timeout(TIMEOUT_MS);
  const fleet = useFleet();
  let scratch: string, copy: string, tarball: string, packed: string[];
  let fromTarball: string;

  before('pack a copy of the checkout', async () => {
    scratch = await mkdtemp(join(tmpdir(), 'wproxy-package-'));
    copy = join(scratch, 'checkout');
    await copyCheckout(copy);
    await mkdir(dirname(join(copy, STALE_FILE)), { recursive: true });
    await writeFile(join(copy, STALE_FILE), '');
    const name = await run(copy, 'npm', 'pack', '--silent', '--pack-destination', scratch);
    tarball = join(scratch, name.trim());
    const entries = await run(scratch, 'tar', '-tzf', tarball);
    packed = entries
      .trim()
      .replace(/^package\//gm, '')
      .split('\n');
  });

  before('install the tarball', async () => (fromTarball = await installInProject(tarball)));

  after(() => rm(scratch, { recursive: true, force: true }));

  /** Returns the project's node_modules. */
  async function installInProject(spec: string): Promise<string> {
    const project = await mkdtemp(join(scratch, 'project-'));
    await writeFile(join(project, 'package.json'), '{}');
    await run(project, 'npm', 'install', spec);
    return join(project, 'node_modules');
  }

  async function expectToWork(wproxy: string): Promise<void> {
    const { dir } = fleet();
    const { version } = JSON.parse(read(ROOT, 'package.json'));
    expect(await run(dir, wproxy, '--version')).to.equal(`${version}\n`);
    await run(dir, wproxy, 'sync', '--inventory', 'inventory.yaml', '--limit', 'win-1');
    const held = await fleet().host('win-1').serviceEnvironment('kubelet');
    expect(held.HTTPS_PROXY).to.match(/^http:\/\/.*127\.0\.0\./);
  }

  /** Counts whole disk blocks, and the native addons that npm has built. */
  async function expectToBeSmall(modules: string): Promise<void> {
    const bytes = 1024 * parseInt(await run(modules, 'du', '-sk', '.'));
    console.log(`      The install takes ${(bytes / 1e6).toFixed(1)} MB`);
    expect(bytes).to.be.at.most(MAX_INSTALL_BYTES);
  }

  const notices = () => read(fromTarball, 'wproxy', 'dist', 'THIRD-PARTY-NOTICES.txt');

  it('holds the product and its docs, and no test or fleet', () => {
    expect([...new Set(packed.map((file) => file.split('/')[0]))]).to.have.members([
      ...[
        'LICENSE',
        'README.md',
        'CHANGELOG.md',
        'package.json',
        'bin',
        'dist',
        'scripts',
        'deploy',
        'docs',
      ],
      ...['inventory.example.yaml', 'inventory.schema.json'],
    ]);
    expect(packed).not.to.include(STALE_FILE);
  });

  it('passes on the licence of each library that it inlines', () => {
    for (const library of ['chalk', 'commander', 'ora', 'p-limit', 'yaml', 'zod']) {
      expect(notices()).to.match(new RegExp(`^${library} \\d.*\\n\\n(.*\\n){0,4}.*Copyright`, 'm'));
    }
  });

  it('installs no library that it inlines, not even through another one', async () => {
    const inlined = [...notices().matchAll(/^-{80}\n\n(\S+) \d/gm)].map(([, name]) => name);
    const tree: { name: string }[] = JSON.parse(
      await run(dirname(fromTarball), 'npm', 'query', '*'),
    );
    const installed = tree.map(({ name }) => name);
    expect(inlined).to.include('zod');
    expect(installed).to.include('ssh2');
    expect(installed.filter((name) => inlined.includes(name))).to.eql([]);
  });

  it('loads each library that it installs, and no other', () => {
    const bundle = read(fromTarball, 'wproxy', 'dist', 'cli', 'main.cjs').replaceAll('\\\n', '');
    const loaded = [...bundle.matchAll(/\b(?:require|import)\(\s*"((?:@[^/"]+\/)?[^/"]+)/g)]
      .map(([, name]) => name)
      .filter((name) => !isBuiltin(name));
    const { dependencies } = JSON.parse(read(ROOT, 'package.json'));
    expect([...new Set(loaded)]).to.have.members(Object.keys(dependencies));
  });

  it('syncs when installed from the tarball, in at most 30 MB', async () => {
    await expectToBeSmall(fromTarball);
    await expectToWork(join(fromTarball, '.bin', 'wproxy'));
  });

  it('syncs when installed from git, in at most 30 MB', async () => {
    const modules = await installInProject(`git+${pathToFileURL(copy).href}`);
    await expectToBeSmall(modules);
    await expectToWork(join(modules, '.bin', 'wproxy'));
  });

  it("syncs when installed globally by the README's commands", async () => {
    const commands = /^## Install$[^]*?^```sh\n([^]*?)^```/m.exec(read(ROOT, 'README.md'))?.[1];
    if (!commands) expect.fail('The README has no commands under Install.');
    const prefix = join(scratch, 'global');
    const settings = [`npm_config_prefix=${prefix}`, `PATH=${prefix}/bin${delimiter}${PATH}`];
    await run(copy, 'env', ...settings, 'sh', '-ec', commands);
    await expectToBeSmall(prefix);
    await expectToWork(join(prefix, 'bin', 'wproxy'));
  });
});
