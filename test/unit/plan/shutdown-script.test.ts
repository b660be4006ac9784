import { expect } from 'chai';
import type { AntreaPolicy } from '../../../src/inventory/types.js';
import {
  cleanupWarning,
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

  it("expects no marker of someone else's script", () => {
    expect(cleanupWarning(facts({ foreignScript: TANZU }), '7')).to.equal(null);
  });
});
