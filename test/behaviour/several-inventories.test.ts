import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse, stringify } from 'yaml';
import { useFleet } from '../harness/fleet/mocha.js';
import { wproxy, wproxyJson } from '../harness/support/cli.js';
import { admin } from '../harness/support/cluster.js';
import { expectExit } from '../harness/support/scenes.js';

const linesOf = ({ stdout }: { stdout: string }) =>
  stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))
    .map(({ inventory, result }) => `${inventory} ${result}`);

/** The pool `a` is in sync, and `b` has drifted. */
describe('several inventories', () => {
  const fleet = useFleet({ reset: 'once' });
  const run = (line: string, env = {}) => wproxy(fleet(), line.split(' '), env);

  before(async () => {
    const { hosts, ...rest } = parse(await readFile(join(fleet().dir, 'inventory.yaml'), 'utf8'));
    const pools = { a: [hosts[0]], b: [hosts[1]], ab: hosts.slice(0, 2) };
    for (const [name, members] of Object.entries(pools)) {
      const pool = { ...rest, name, proxy: { source: 'none' }, antrea: { cleanup: 'off' } };
      await writeFile(join(fleet().dir, `${name}.yaml`), stringify({ ...pool, hosts: members }));
    }
    await fleet().host('win-2').setMachineVariable('NO_PROXY', '.stale');
  });

  it('are each checked, past a failure, with a closing line and the worst exit code', async () => {
    const diff = await run('-i a.yaml diff -i missing.yaml -i b.yaml', { WPROXY_INVENTORY: 'x' });
    expectExit(diff, 1);
    expect(diff.stdout).to.match(/Inventory a.yaml\n[^]*win-1[^]*Inventory b.yaml\n[^]*win-2/);
    expect(diff.stdout).to.match(/ a.yaml +in sync\n +missing.yaml +failed\n +b.yaml +drift\n$/);
  });

  it('give a line of JSON each, and share a metrics file', async () => {
    const diff = await run('diff -i b.yaml -i a.yaml -o json --metrics-file pools.prom');
    expectExit(diff, 2);
    expect(linesOf(diff)).to.eql(['b.yaml drift', 'a.yaml in-sync']);
    expect(
      (await readFile(join(fleet().dir, 'pools.prom'), 'utf8')).split('\n'),
    ).to.include.members([
      'wproxy_hosts{cluster="a",status="in-sync"} 1',
      'wproxy_host_not_in_sync{cluster="b",host="win-2",status="drift",code=""} 1',
    ]);
  });

  it('keep each other in a metrics file that they write at once', async () => {
    const names = ['p', 'q', 'r', 's'];
    for (const name of names)
      await writeFile(join(fleet().dir, `${name}.yaml`), `name: ${name}\nx: [`);
    await Promise.all(names.map((name) => run(`diff -i ${name}.yaml --metrics-file race.prom`)));
    const metrics = await readFile(join(fleet().dir, 'race.prom'), 'utf8');
    expect(metrics.match(/(?<=^wproxy_restarts\{cluster=")\w/gm)).to.have.members(names);
  });

  it('make one JUnit document', async () => {
    const { stdout } = await run('config -i a.yaml -i missing.yaml -o junit');
    expect(stdout.match(/<\?xml|<testsuites? name="[^"]*"/g)).to.eql([
      '<?xml',
      '<testsuites name="wproxy"',
      '<testsuite name="wproxy config -i a.yaml"',
      '<testsuite name="wproxy -i missing.yaml"',
    ]);
  });

  it('print nothing with --quiet if all is well', async () => {
    expect(await run('config -q -i a.yaml -i b.yaml')).to.eql({ code: 0, stdout: '', stderr: '' });
  });

  it("show doctor's warnings with --quiet", async () => {
    const doctor = await run('doctor -q -i a.yaml');
    expectExit(doctor, 0);
    expect(doctor.stderr).to.match(/^warn nodes: Nodes win-2, win-3 are not in the inventory/m);
    expect(doctor.stdout + doctor.stderr).not.to.match(/^ok|selector/m);
  });

  it('are synced only up to the first that fails', async () => {
    const sync = await run('sync -i missing.yaml -i b.yaml');
    expectExit(sync, 1);
    expect(sync.stdout).to.match(/missing.yaml +failed\n +b.yaml +not started\n$/);
    expect(await fleet().host('win-2').machineVariables()).to.have.property('NO_PROXY');
  });

  it('are synced only up to the first whose change has to wait', async () => {
    const sync = await run('sync -i b.yaml -i a.yaml --max-restarts 0');
    expectExit(sync, 3);
    expect(sync.stdout).to.match(/b.yaml +deferred\n +a.yaml +not started\n$/);
  });

  it('are synced past an excluded node, if another node holds the settings', async () => {
    const exclude = (value: string | null) =>
      admin(fleet(), 'PATCH', '/api/v1/nodes/win-2', {
        metadata: { annotations: { 'wproxy/exclude': value } },
      });
    await exclude('true');
    const sync = await run('sync -i ab.yaml -i b.yaml -i a.yaml -o json');
    await exclude(null);
    expect(linesOf(sync)).to.eql(['ab.yaml deferred', 'b.yaml deferred']);
  });

  it('are synced in turn', async () => {
    const sync = await run('sync -i a.yaml -i b.yaml -o json');
    expectExit(sync, 0);
    expect(linesOf(sync)).to.eql(['a.yaml in-sync', 'b.yaml changed']);
  });

  it('are refused by init and watch', async () => {
    for (const command of ['init', 'watch']) {
      const { json } = await wproxyJson(fleet(), [command, '-i', 'a.yaml', '-i', 'b.yaml']);
      expect(json.error).to.include({ code: 'usage' });
    }
  });
});
