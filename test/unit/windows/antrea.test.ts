import { expect } from 'chai';
import fc from 'fast-check';
import { listedScripts } from '../../../src/windows/antrea/ini.js';
import * as antrea from '../../../src/windows/antrea/registration.js';
import { TREES } from '../../../src/windows/antrea/script-tree.js';
import type { AntreaSettings } from '../../../src/windows/types.js';
import { Machine, SYSTEM_ROOT } from '../../harness/sim/host/machine.js';
import { editPolicy, observePolicy } from '../../harness/sim/host/operations.js';
import { ANTREA } from '../../harness/support/windows-host.js';

const { FILES } = antrea;
const WRAPPER = `${SYSTEM_ROOT}\\${FILES.wrapper}`;
const NOTHING = { files: [], keys: [] };

const text = (name: string, value: string) => ({ name, kind: 'String', value });
const snapshot = (machine: Machine) => observePolicy(machine, antrea.policyQuery(ANTREA));
const facts = (machine: Machine, settings: AntreaSettings = ANTREA) =>
  antrea.antreaFacts(snapshot(machine), settings);
const setFile = (machine: Machine, path: string, content: string | null) =>
  machine.setFile(`${SYSTEM_ROOT}\\${path}`, content === null ? null : Buffer.from(content));
const listed = (machine: Machine, path: string, phase: 'Startup' | 'Shutdown') =>
  listedScripts(machine.file(`${SYSTEM_ROOT}\\${path}`), phase).map((script) => script.path);

function apply(machine: Machine, settings: AntreaSettings | null) {
  editPolicy(machine, antrea.policyEdits(snapshot(machine), settings));
  return machine;
}

/** `slot` is `<phase>\<number>`. */
function plant(machine: Machine, slot: string, id: string, scripts: string[], parameters = '') {
  for (const tree of TREES) {
    machine.keys.set(`${tree}\\${slot}`, [text('GPO-ID', id)]);
    scripts.forEach((script, index) => {
      const values = [text('Script', script), text('Parameters', parameters)];
      machine.keys.set(`${tree}\\${slot}\\${index}`, values);
    });
  }
  return machine;
}

describe("Antrea's shutdown script", () => {
  it('gets the folder Scripts\\Shutdown, also where that went missing later', () => {
    const machine = apply(new Machine(), ANTREA);
    expect([...machine.folders]).to.eql(['System32\\GroupPolicy\\Machine\\Scripts\\Shutdown']);
    machine.folders.clear();
    expect(facts(machine).registration).to.equal('outdated');
    expect(facts(apply(machine, ANTREA)).registration).to.equal('current');
  });

  const foreign = [
    ['C:\\k\\antrea_cleanup.ps1', 'Shutdown', true],
    ['C:\\k\\antrea\\Clean-AntreaNetwork.ps1', 'Shutdown', true],
    ['powershell.exe', '-File "D:/antrea/clean-antreanetwork.ps1"', true],
    ['C:\\k\\register_antrea_cleanup.ps1', '', false],
  ] as const;
  for (const [script, parameters, cleans] of foreign) {
    it(`is ${cleans ? '' : 'not '}found in ${script} ${parameters}`, () => {
      const machine = plant(new Machine(), 'Shutdown\\0', 'LocalGPO', [script], parameters);
      expect(facts(machine)).to.include({
        registration: 'absent',
        foreignScript: cleans ? script : null,
      });
    });
  }

  const damage: Record<string, (machine: Machine) => void> = {
    'an edited wrapper': (machine) => setFile(machine, FILES.wrapper, 'exit'),
    'an edited copy': (machine) => setFile(machine, FILES.copy, 'exit'),
    'no settings': (machine) => setFile(machine, FILES.settings, null),
    'no psscripts.ini': (machine) => setFile(machine, FILES.psScripts, null),
    'no gpt.ini': (machine) => setFile(machine, FILES.gpt, null),
    'one tree missing': (machine) => machine.keys.delete(`${TREES[1]}\\Shutdown\\0\\0`),
    'two entries': (machine) => plant(machine, 'Shutdown\\0', 'LocalGPO', [WRAPPER, WRAPPER]),
    'a gap before it': (machine) => {
      machine.keys.clear();
      plant(machine, 'Shutdown\\3', 'LocalGPO', [WRAPPER]);
    },
  };
  for (const [what, harm] of Object.entries(damage)) {
    it(`is outdated with ${what}, and is repaired`, () => {
      const machine = apply(new Machine(), ANTREA);
      harm(machine);
      expect(facts(machine).registration).to.equal('outdated');
      expect(facts(apply(machine, ANTREA)).registration).to.equal('current');
    });
  }

  it('is outdated by other arguments, but not by their order', () => {
    const machine = apply(new Machine(), { ...ANTREA, arguments: { A: '1', B: true } });
    const reordered = { ...ANTREA, arguments: { B: true, A: '1' } };
    expect(facts(machine, reordered).registration).to.equal('current');
    expect(facts(machine).registration).to.equal('outdated');
  });

  it('stays current when Windows rebuilds the trees in its own way', () => {
    const machine = apply(new Machine(), ANTREA);
    plant(machine, 'Shutdown\\0', 'LocalGPO', [WRAPPER.toUpperCase(), 'theirs.cmd']);
    expect(facts(machine).registration).to.equal('current');
  });

  it('lists local scripts that only the registry holds, so that a refresh keeps them', () => {
    const machine = plant(new Machine(), 'Shutdown\\0', 'LocalGPO', ['a.ps1', 'b.cmd', 'c.cmd']);
    plant(machine, 'Startup\\0', 'LocalGPO', ['up.ps1']);
    plant(machine, 'Shutdown\\1', 'cn={1}', ['domain.ps1']);
    setFile(machine, FILES.scripts, '[Shutdown]\n0CmdLine="b.cmd"\n0Parameters=""');
    apply(machine, ANTREA);
    expect(listed(machine, FILES.psScripts, 'Shutdown')).to.eql(['a.ps1', WRAPPER]);
    expect(listed(machine, FILES.psScripts, 'Startup')).to.eql(['up.ps1']);
    expect(listed(machine, FILES.scripts, 'Shutdown')).to.eql(['"b.cmd"', 'c.cmd']);
  });

  it('is not written over a script that arrived after the snapshot', () => {
    const machine = new Machine();
    const edits = antrea.policyEdits(snapshot(machine), ANTREA);
    plant(machine, 'Shutdown\\0', 'LocalGPO', ['theirs.ps1']);
    expect(() => editPolicy(machine, edits)).to.throw('changed since it was read');
  });

  it("comes and goes without a trace in other people's registry entries", () => {
    const scripts = fc.array(fc.stringMatching(/^[a-c]\.(ps1|cmd)$/), {
      minLength: 1,
      maxLength: 12,
    });
    fc.assert(
      fc.property(fc.array(scripts, { maxLength: 3 }), fc.nat(3), (slots, local) => {
        const machine = new Machine();
        slots.forEach((paths, slot) => {
          plant(machine, `Shutdown\\${slot}`, slot === local ? 'LocalGPO' : `cn=${slot}`, paths);
        });
        const theirs = new Map(machine.keys);
        expect(antrea.policyEdits(snapshot(machine), null)).to.eql(NOTHING);

        expect(facts(apply(machine, ANTREA)).registration).to.equal('current');
        expect([...machine.keys]).to.include.deep.members([...theirs]);
        expect(antrea.policyEdits(snapshot(machine), ANTREA)).to.eql(NOTHING);

        expect(facts(apply(machine, null)).registration).to.equal('absent');
        expect(machine.keys).to.eql(theirs);
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});
