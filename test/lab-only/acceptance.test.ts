/** `npm run test:windows` on a lab node, and the workflow that runs it on a hosted runner. */
import { readFileSync } from 'node:fs';
import { readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { parse } from 'yaml';
import type { StatusResult } from '../../src/results/types.js';
import { loadScript } from '../../src/windows/scripts.js';
import { bootstrapCommand, decodeFrame, encodeScriptCall } from '../../src/windows/wire.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { installActionlint, withInstallLock } from '../harness/lab/install.js';
import { runPowerShell, runSsh } from '../harness/lab/powershell.js';
import { attempt } from '../harness/lab/processes.js';
import { editInventory, startWproxy, wproxy, wproxyJson } from '../harness/support/cli.js';
import {
  countOf,
  expectDisruptions,
  expectNothingLeft,
  expectUntouched,
  LEDGER,
  turnOf,
} from '../harness/support/evidence.js';
import { expectExit, expectNoLeak, plantPassword, SECRET } from '../harness/support/scenes.js';
import { ASSUMPTIONS } from '../windows/suite.js';

const SUITE = fileURLToPath(new URL('../windows/main.ts', import.meta.url));
const WORKFLOW = fileURLToPath(new URL('../../.github/workflows/windows.yml', import.meta.url));
const STEPS: { run?: string; env?: { INVENTORY: string } }[] = parse(readFileSync(WORKFLOW, 'utf8'))
  .jobs['read-only'].steps;

const CONNECTIONS =
  'HKLM:\\SOFTWARE\\Microsoft\\Windows\\CurrentVersion\\Internet Settings\\Connections';

/** As a killed run would leave it. */
const LEFTOVER = 'HKLM:\\SOFTWARE\\wproxy-check-0badf00d';

const IDS = ASSUMPTIONS.map(({ id }) => id);
const HELD_WITHOUT_RESTART = [
  ...['scripts-run', 'data-intact', 'observe', 'process-layout', 'process-order'],
  ...['file-replaced', 'file-lock', 'registry-values', 'registry-times', 'certificate-keys'],
  ...['certificate-removal', 'winhttp-value', 'tls-probe', 'check-time', 'nothing-left'],
];

/** The details by id, of the assumptions under a heading of the report. */
function section(report: string, heading: string): Record<string, string> {
  const text = report.split(/^### /m).find((part) => part.startsWith(heading)) ?? '';
  const entries = [...text.matchAll(/^- `([^`]+)`.*(?:\n {2}- (.*))?/gm)];
  return Object.fromEntries(entries.map(([, id, detail]) => [id, detail ?? '']));
}

describe('the acceptance suite for a Windows node', () => {
  const fleet = useFleet();
  const node = () => fleet().host('win-1');
  const powerShell = (script: string) => runPowerShell(fleet(), 'win-1', script);

  function suite(...args: string[]) {
    const env = { NODE_OPTIONS: `--import=${import.meta.resolve('tsx')}` };
    const all = ['--inventory', 'inventory.yaml', '--host', 'win-1', ...args];
    return startWproxy({ dir: fleet().dir, bin: SUITE }, all, env, 9 * 60_000).done;
  }

  it('changes nothing, tells no secret, and lists what Wine cannot show', async () => {
    await plantPassword(fleet());
    await powerShell(`${loadScript('lib/winhttp')}
      Write-WinHttpProxy @{ proxy = 'proxy.example:3128'; bypass = '*.svc;<local>' }`);
    const run = await suite();

    expectExit(run, 0);
    expect(section(run.stdout, 'Holds')).to.have.all.keys(HELD_WITHOUT_RESTART);
    const unshown = section(run.stdout, 'Not shown');
    expect([...Object.keys(unshown), ...HELD_WITHOUT_RESTART]).to.have.members(IDS);
    expect(section(run.stdout, 'Holds')['check-time']).to.match(/floor takes \d.* one check \d/);
    expect(unshown['ctr-pull']).to.include('ctr.exe ran, but got no config');
    expect(unshown.turn).to.equal('It needs --restart.');
    // Any other would be a broken check, hidden behind what Wine lacks.
    const falseUnderWine = IDS.filter((id) => unshown[id]?.includes('The check says'));
    expect(falseUnderWine).to.eql([
      'powershell-5.1',
      'service-manager',
      'folder-protected',
      'logs-clean',
    ]);
    await expectNoLeak(fleet(), run);
    await expectUntouched(fleet(), 'win-1');
  });

  it("names what fails and then restarts nothing, with the workflow's inventory", async () => {
    const path = join(fleet().dir, 'inventory.yaml');
    const { ssh, hosts } = parse(readFileSync(path, 'utf8'));
    await writeFile(path, STEPS.find(({ env }) => env?.INVENTORY)?.env?.INVENTORY ?? '');
    await editInventory(fleet(), { ssh, hosts, services: ['containerd'] });
    await node().setServiceOverride('containerd', 'Environment', [`TOKEN=${SECRET}`]);
    await powerShell(`$null = New-Item '${CONNECTIONS}' -Force
      Set-ItemProperty '${CONNECTIONS}' WinHttpSettings ([byte[]] (1, 2, 3))
      $null = New-Item ${LEFTOVER}`);
    const run = await suite('--restart');
    await powerShell(`Remove-Item ${LEFTOVER}`);

    expectExit(run, 1);
    const failed = section(run.stdout, 'Fails');
    expect(failed).to.have.all.keys('overrides-win', 'winhttp-value', 'nothing-left');
    expect(failed['nothing-left']).to.include('wproxy-check-0badf00d');
    expect(failed['overrides-win']).to.include('another TOKEN of containerd');
    expect(section(run.stdout, 'Holds')).to.include.keys('tls-probe');
    expect(section(run.stdout, 'Not shown').turn).to.match(/not restarted after a failure/);
    await expectNoLeak(fleet(), run);
    await expectUntouched(fleet(), 'win-1');
  });

  it('adds a turn, the shutdown script and a rollback with --restart, and tidies up', async () => {
    await plantPassword(fleet());
    const [files, variables] = [await readdir(fleet().dir), await node().machineVariables()];
    const run = await suite('--restart');

    expectExit(run, 0);
    expect(section(run.stdout, 'Holds')).to.include.keys('turn', 'rollback', 'as-found');
    expect(section(run.stdout, 'Not shown')['shutdown-script']).to.match(/holds only for the lab/);
    expect(section(run.stdout, 'Not shown')['service-restart']).to.match(/ (Yes|No), it /);
    await expectDisruptions(fleet(), [...turnOf('win-1'), ...turnOf('win-1')]);
    expect(await countOf(fleet(), 'antrea-cleanup')).to.be.greaterThan(0);
    expect(await node().machineVariables()).to.eql(variables);
    expect(await node().shutdownScripts()).to.eql([]);
    expect(await node().readFile(LEDGER)).to.equal(null);
    expect(await readdir(fleet().dir)).to.eql(files);
    expect((await wproxyJson<StatusResult>(fleet(), ['status'])).json.halts).to.eql([]);
    await expectNothingLeft(fleet());
    await expectNoLeak(fleet(), run);
  });

  it("does not take a synced node's HTTP_PROXY for its WinHTTP proxy", async () => {
    await node().setMachineVariable('HTTP_PROXY', 'http://proxy.example:3128');
    const script = loadScript('../test/windows/scripts/settings');
    const input = encodeScriptCall('settings', btoa(script), {});
    const { stdout } = await runSsh(fleet(), 'win-1', bootstrapCommand(), input);
    const reply = decodeFrame('settings', { stdout, stderr: '', exitCode: 0 });
    expect(reply).to.containSubset({ winhttp: { proxy: '' } });
  });

  it('refuses a pattern for a host, and --restart during a halt, before it runs a script', async () => {
    const pattern = await suite('--host', '*-1');
    expectExit(pattern, 1);
    expect(pattern.stderr).to.include('exactly one host');

    expectExit(await wproxy(fleet(), ['halt', '--reason', 'Change freeze']), 0);
    const halted = await suite('--restart');
    expectExit(halted, 1);
    expect(halted.stderr).to.include('--restart needs a fleet at rest');
    expect(await countOf(fleet(), 'powershell')).to.equal(0);
  });

  it('deletes nothing under a name that is not a scratch name', async () => {
    const request = btoa(JSON.stringify({ scratch: 'other', storeKeys: ['SOFTWARE'] }));
    const others = "'C:\\windows\\other', 'HKLM:\\SOFTWARE\\other'";
    await powerShell(
      '$null = New-Item C:\\windows\\other -Type Directory; $null = New-Item HKLM:\\SOFTWARE\\other',
    );
    const calls = ['scratch-folder', 'scratch-key', 'scratch-store', 'scratch-service', 'stub'].map(
      (name) => `& {\n${loadScript(`../test/windows/scripts/${name}`)}\n} '${request}'`,
    );
    const kept = await powerShell(
      `${calls.join('\n')}\nTest-Path ${others}\nRemove-Item ${others}`,
    );
    expect(kept).to.equal('True\nTrue');
  });

  it('has a workflow that actionlint accepts, whose steps are valid PowerShell', async () => {
    const actionlint = await withInstallLock(installActionlint);
    expect(await attempt(actionlint, [WORKFLOW])).to.eql({ code: 0, output: '' });

    const scripts = STEPS.flatMap(({ run }) => (run ? `'${btoa(run)}'` : []));
    const errors = await powerShell(`foreach ($script in ${scripts.join(', ')}) {
      $found = $null
      $text = [Text.Encoding]::ASCII.GetString([Convert]::FromBase64String($script))
      $null = [Management.Automation.Language.Parser]::ParseInput($text, [ref] $null, [ref] $found)
      "[$found]"
    }`);
    expect(errors.split('\n')).to.eql(scripts.map(() => '[]'));
  });
});
