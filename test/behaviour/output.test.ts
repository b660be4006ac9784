import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse, stringify } from 'yaml';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, startWproxy, wproxy } from '../harness/support/cli.js';
import { leaseOf, logOf } from '../harness/support/evidence.js';
import { expectExit, ONLY_WIN_1, wanted } from '../harness/support/scenes.js';

const ESCAPE = '\u001B[';
const ONLY_WIN_2 = ['--limit', 'win-2'];

describe('output for cron and CI', () => {
  const fleet = useFleet({ reset: 'once' });
  let folder: string;

  // win-1 is in sync, win-2 has a value to lose, and nothing needs a restart to get there.
  before(async () => {
    await editInventory(fleet(), { proxy: { source: 'none' }, 'antrea.cleanup': 'off' });
    await fleet().host('win-2').setMachineVariable('NO_PROXY', '<b>*a*</b>&[x](y)');
    folder = await mkdtemp(join(fleet().dir, 'metrics-'));
  });

  after(() => rm(folder, { recursive: true }));

  it('--limit dials only its hosts, and --verbose shows each call with its time', async () => {
    const diff = await wproxy(fleet(), ['diff', '--verbose', '--limit', 'win-*,!win-2,!win-3']);
    expectExit(diff, 0);
    expect(await logOf(fleet(), 'ssh-connection')).to.deep.equal(['win-1 ssh-connection']);
    expect(diff.stderr).to.match(/win-1 observe: ok \([\d.]+m?s\)/);
    expect(diff.stderr).to.match(/API GET \/api\/v1\/nodes\S*: 200 \([\d.]+m?s\)/);
    expect(diff.stdout).to.match(/^Cluster .*\n\nwin-1: in sync\n\n1 host: 1 in sync.\n$/);
  });

  it('--quiet prints nothing when all is in sync, and only the result when not', async () => {
    const [calm, news] = await Promise.all([
      wproxy(fleet(), ['sync', '--quiet', ...ONLY_WIN_1]),
      wproxy(fleet(), ['diff', '--quiet', ...ONLY_WIN_2]),
    ]);
    expect(calm).to.deep.equal({ code: 0, stdout: '', stderr: '' });
    expect(news).to.include({ code: 2, stderr: '' });
    expect(news.stdout).to.include('win-2: drift').and.not.to.include(ESCAPE);
  });

  it("-o markdown and -o junit keep the exit code, and a node's text stays text", async () => {
    const [markdown, junit] = await Promise.all([
      wproxy(fleet(), ['diff', '-o', 'markdown', ...ONLY_WIN_2]),
      wproxy(fleet(), ['diff', '-o', 'junit', ...ONLY_WIN_2]),
    ]);
    expectExit(markdown, 2);
    expect(markdown.stdout)
      .to.match(/^## wproxy diff\n/)
      .and.to.include('\\*a\\*');
    expect(markdown.stdout).not.to.match(/<b>|\[x\]\(y\)/);
    expectExit(junit, 2);
    expect(junit.stdout)
      .to.match(/^<\?xml /)
      .and.to.include('tests="1" failures="1"');
    expect(junit.stdout).to.include('&lt;b&gt;*a*&lt;/b&gt;&amp;[x](y)');
  });

  it('--metrics-file counts hosts, and keeps the last success through a failure', async () => {
    async function metricsOf(...args: string[]) {
      const file = join(folder, 'wproxy.prom');
      await wproxy(fleet(), [...args, '--metrics-file', file]);
      const samples = (await readFile(file, 'utf8')).matchAll(/^(wproxy\S+) (.+)$/gm);
      return Object.fromEntries([...samples].map(([, name, value]) => [name, Number(value)]));
    }

    const narrowed = await metricsOf('sync', ...ONLY_WIN_1);
    expect(narrowed).to.include({ wproxy_last_success_timestamp_seconds: 0 });
    const { hosts, ...rest } = parse(await readFile(join(fleet().dir, 'inventory.yaml'), 'utf8'));
    await writeFile(
      join(fleet().dir, 'one.yaml'),
      stringify({ ...rest, hosts: hosts.slice(0, 1) }),
    );
    const good = await metricsOf('sync', '-i', 'one.yaml');
    expect(good).to.include({
      'wproxy_hosts{status="in-sync"}': 1,
      wproxy_restarts: 0,
      wproxy_halted: 0,
    });
    expect(good.wproxy_run_duration_seconds).to.be.above(0);
    expect(await metricsOf('sync', '-i', 'missing.yaml')).to.include({
      'wproxy_last_run_result{status="failed"}': 1,
      wproxy_last_success_timestamp_seconds: good.wproxy_last_run_timestamp_seconds,
    });
    expect(await readdir(folder)).to.deep.equal(['wproxy.prom']);
  });

  it('--metrics-file fails the run when it cannot be written', async () => {
    const file = join(folder, 'missing', 'wproxy.prom');
    const diff = await wproxy(fleet(), ['diff', '-q', '--metrics-file', file, ...ONLY_WIN_1]);
    expectExit(diff, 1);
    expect(diff.stdout).to.include(`Cannot write ${file}`);
  });

  it('on a terminal shows the plan and its warnings once, and takes no answer for no', async () => {
    const asTerminal = 'for(const s of[process.stdin,process.stdout,process.stderr])s.isTTY=true';
    const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(asTerminal)}`;
    const { HTTP_PROXY } = await wanted(fleet());
    await editInventory(fleet(), { proxy: { httpProxy: HTTP_PROXY, noProxy: '127.0.0.0/8' } });
    const sync = await wproxy(fleet(), ['sync', ...ONLY_WIN_1], { NODE_OPTIONS, TERM: 'dumb' });
    await editInventory(fleet(), { proxy: { source: 'none' } });

    expectExit(sync, 3);
    expect(sync.stderr).to.match(/\+ HTTP_PROXY.*image pulls.*restart 1\? \[y\/N\]/s);
    expect(sync.stdout).to.include('Not confirmed').and.not.to.include('HTTP_PROXY');
    expect(await leaseOf(fleet())).to.equal(undefined);
  });

  it('finishes its work when its readers have gone', async () => {
    await editInventory(fleet(), { 'antrea.cleanup': 'auto' });
    const run = startWproxy(fleet(), ['sync', ...ONLY_WIN_1]);
    run.child.stdout.destroy();
    run.child.stderr.destroy();
    expectExit(await run.done, 0);
    expect(await fleet().host('win-1').shutdownScripts()).to.have.length(1);
  });
});
