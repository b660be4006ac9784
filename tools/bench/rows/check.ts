/** `wproxy diff` on a lab that is in sync. */
import { runPowerShell } from '../../../test/harness/lab/powershell.js';
import { prepareAnsible } from '../ansible.js';
import { type BenchFleet, diffInSync, floor } from '../commands.js';
import type { Fleets, SizedFleet } from '../fleets.js';
import { compare } from '../measure.js';
import { describeComparison, type Row } from '../table.js';

/** Every value under HKLM, and the files' times. Not of profiles, where PowerShell keeps its caches. */
const SNAPSHOT = `
  $null = reg.exe export HKLM C:\\lab\\snapshot.reg /y
  if ($LASTEXITCODE -ne 0) { throw 'reg.exe failed' }
  (Get-FileHash C:\\lab\\snapshot.reg).Hash
  foreach ($folder in $env:SystemRoot, $env:ProgramData, $env:TEMP, 'C:\\k') {
    foreach ($file in [IO.DirectoryInfo]::new($folder).GetFiles('*', 'AllDirectories')) {
      "$($file.FullName) $($file.LastWriteTimeUtc.Ticks)"
    }
  }`;

export async function againstFloor(fleets: Fleets): Promise<Row[]> {
  const lab = await fleets.lab();
  // Real nodes do not share cores, so one node alone is the closer likeness.
  const alone = { dir: lab.dir, hosts: lab.hosts.slice(0, 1) };
  return [
    await floorRow('one lab node', alone, 1.4, ['--limit', alone.hosts[0]]),
    await floorRow(`${lab.hosts.length} lab nodes`, lab, 1.6),
  ];
}

async function floorRow(
  nodes: string,
  fleet: BenchFleet,
  target: number,
  flags: string[] = [],
): Promise<Row> {
  const times = await compare(
    5,
    () => secondOf(() => diffInSync(fleet, { flags })),
    () => secondOf(() => floor(fleet)),
  );
  return {
    work: `\`diff\` on ${nodes} in sync, against the floor`,
    figure: describeComparison(times),
    target: `at most ${target}×`,
    met: times.ratio <= target,
  };
}

export async function againstAnsible(fleets: Fleets): Promise<Row[]> {
  const lab = await fleets.lab();
  const { version, check } = await prepareAnsible(lab);
  const times = await compare(2, check, () => diffInSync(lab));
  return [
    {
      work: `\`ansible-playbook --check\` (core ${version}) on the same nodes, against \`diff\``,
      figure: describeComparison(times),
      target: 'at least 10×',
      met: times.ratio >= 10,
    },
  ];
}

export async function footprint(fleets: Fleets): Promise<Row[]> {
  const lab = await fleets.lab();
  const before = await snapshot(lab);
  const started = Date.now();
  await diffInSync(lab);
  const log = (await lab.log()).filter(({ at }) => at >= started);
  const after = await snapshot(lab);

  const most = (event: string) =>
    Math.max(
      ...lab.hosts.map((host) => log.filter((it) => it.host === host && it.event === event).length),
    );
  const [connections, processes] = [most('ssh-connection'), most('powershell')];
  const written = lab.hosts.filter((_, index) => before[index] !== after[index]);
  return [
    {
      work: 'What `diff` costs a node in sync',
      figure: `${connections} SSH connection, ${processes} PowerShell process, ${written.length} nodes written to`,
      target: '1, 1 and 0',
      met: connections === 1 && processes === 1 && written.length === 0,
    },
  ];
}

/** PowerShell compiles at start-up what its last run used, so each side warms up for itself. */
async function secondOf<T>(run: () => Promise<T>): Promise<T> {
  await run();
  return run();
}

function snapshot(lab: SizedFleet): Promise<string[]> {
  return Promise.all(lab.hosts.map((host) => runPowerShell(lab, host, SNAPSHOT)));
}
