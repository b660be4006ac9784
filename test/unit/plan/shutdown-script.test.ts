import { expect } from 'chai';
import type { AntreaPolicy } from '../../../src/inventory/types.js';
import {
  cleanupWarning,
  exposureWarnings,
  missingAntreaScript,
  planShutdownScript,
} from '../../../src/plan/settings/shutdown-script.js';
import type { AntreaFacts } from '../../../src/windows/types.js';

const MODES = ['auto', 'required', 'off', 'absent'] as const;
const TANZU = 'C:\\k\\antrea_cleanup.ps1';

const policy = (cleanup: AntreaPolicy['cleanup']) => ({
  cleanup,
  script: 'C:\\k\\Clean.ps1',
  arguments: null,
});
const facts = (found: Partial<AntreaFacts>): AntreaFacts => ({
  scriptExists: true,
  installed: true,
  exposed: [],
  isHeldBack: false,
  registration: 'absent',
  foreignScript: null,
  lastRun: null,
  ...found,
});

/** The outcome in each of MODES. */
const CASES: [string, Partial<AntreaFacts>, string][] = [
  ['not registered', {}, 'add add - -'],
  ['registered', { registration: 'current' }, '- - - remove'],
  ['damaged', { registration: 'outdated' }, 'update update - remove'],
  ["done by Tanzu's script", { foreignScript: TANZU }, '- - - -'],
  [
    "registered beside Tanzu's",
    { foreignScript: TANZU, registration: 'current' },
    'remove remove - remove',
  ],
  ['without a sign of Antrea', { installed: false }, '- add - -'],
  [
    'registered without a sign of Antrea',
    { installed: false, registration: 'current' },
    'remove - - remove',
  ],
  ["without Antrea's script", { scriptExists: false }, '- refuse - -'],
  [
    "registered without Antrea's script",
    { scriptExists: false, registration: 'current' },
    '- refuse - remove',
  ],
];

describe('planning the Antrea cleanup', () => {
  for (const [title, found, outcomes] of CASES) {
    it(`${title}: ${outcomes}`, () => {
      const planned = MODES.map(policy).map((each) =>
        missingAntreaScript(each, facts(found))
          ? 'refuse'
          : (planShutdownScript(each, facts(found))?.action ?? '-'),
      );
      expect(planned.join(' ')).to.equal(outcomes);
    });
  }

  const runs: [string, AntreaFacts['lastRun'], string | null][] = [
    ['ran', { boot: '7', error: null }, null],
    ['ran again at a later shutdown', { boot: '10', error: null }, null],
    [
      'failed at a later shutdown',
      { boot: '8', error: 'no OVS' },
      "Antrea's cleanup script failed at shutdown: no OVS",
    ],
    [
      'last ran in a boot that has no counter',
      { boot: 'started-9', error: null },
      "Antrea's cleanup script did not run at shutdown",
    ],
    ['never ran', null, "Antrea's cleanup script did not run at shutdown"],
    [
      'last ran a boot earlier',
      { boot: '6', error: null },
      "Antrea's cleanup script did not run at shutdown",
    ],
    [
      'failed',
      { boot: '7', error: 'no OVS' },
      "Antrea's cleanup script failed at shutdown: no OVS",
    ],
  ];
  for (const [title, lastRun, warning] of runs) {
    it(`${warning ? 'warns' : 'is silent'} when it ${title}`, () => {
      expect(cleanupWarning(facts({ registration: 'current', lastRun }), '7')).to.equal(warning);
    });
  }

  it('orders the boots of a host without a BootId by their times', () => {
    const warningAfter = (boot: string) =>
      cleanupWarning(
        facts({ registration: 'current', lastRun: { boot, error: null } }),
        'started-134000000000000001',
      );
    expect(warningAfter('started-134000000000000002')).to.equal(null);
    expect(warningAfter('started-134000000000000000')).to.include('did not run');
  });

  it('gives the icacls lines that mend an exposed folder and script', () => {
    const exposed = [
      { path: "C:\\it's", isFolder: true, writers: ['S-1-5-32-545', 'S-1-5-11'], owner: null },
      { path: 'C:\\k\\a.ps1', isFolder: false, writers: ['S-1-1-0'], owner: 'S-1-5-21-1-1001' },
    ];
    expect(
      exposureWarnings(facts({ exposed })).map((text) => text.split('PowerShell: ')[1]),
    ).to.eql([
      "icacls 'C:\\it''s' /inheritance:r /remove:g '*S-1-5-32-545' '*S-1-5-11' /grant:r '*S-1-5-18:(OI)(CI)F' '*S-1-5-32-544:(OI)(CI)F'",
      "icacls 'C:\\k\\a.ps1' /setowner '*S-1-5-32-544'; icacls 'C:\\k\\a.ps1' /inheritance:r /remove:g '*S-1-1-0' /grant:r '*S-1-5-18:F' '*S-1-5-32-544:F'",
    ]);
  });

  it("expects no marker of someone else's script", () => {
    expect(cleanupWarning(facts({ foreignScript: TANZU }), '7')).to.equal(null);
  });
});
