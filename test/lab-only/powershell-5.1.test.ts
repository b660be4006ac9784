import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { loadCompactScript, loadScript } from '../../src/windows/scripts.js';
import { START_TIMEOUT_MS } from '../harness/fleet/client.js';
import { startWorkstation } from '../harness/lab/workstation.js';
import { describeScripts } from './powershell-5.1/describe.js';
import type { Framework } from './powershell-5.1/framework.js';
import { checkLanguage } from './powershell-5.1/language.js';
import { checkMembers } from './powershell-5.1/members.js';
import { COMMANDS } from './powershell-5.1/built-ins.js';
import { ACCEPTED, REFUSED } from './powershell-5.1/samples.js';
import type { Refusal, Script } from './powershell-5.1/tree.js';
import { checkTypes } from './powershell-5.1/types.js';

/** The text of each script, by its name. */
type Sources = ReadonlyMap<string, string>;

const SHIPPED = filesIn('scripts');
const ACCEPTANCE = filesIn('test/windows/scripts');
const SAMPLES = new Map([...Object.keys(REFUSED), ...ACCEPTED].map((text) => [text, text]));

/** What reaches a node: each script joined with its libraries. */
const SENT = new Map([
  ...[...SHIPPED.keys()]
    .flatMap((path) => /^scripts\/([^/]+)\.ps1$/.exec(path)?.[1] ?? [])
    .map((name) => [`${name} as sent`, loadCompactScript(name)] as const),
  ['observe as sent for verification: boot', loadCompactScript('observe', 'boot')],
  ['antrea-shutdown as installed', loadScript('antrea-shutdown')],
]);

describe('compatibility with Windows PowerShell 5.1', () => {
  let framework: Framework;
  let scripts: Map<string, Script>;

  before('read the scripts and the reference assemblies', async function () {
    this.timeout(START_TIMEOUT_MS);
    const workstation = await startWorkstation(1);
    try {
      const sources = new Map([...SHIPPED, ...ACCEPTANCE, ...SENT, ...SAMPLES]);
      ({ framework, scripts } = await describeScripts(workstation.wine, sources));
    } finally {
      await workstation.stop();
    }
  });

  const parsed = (names: Iterable<string>) => [...names].map((name) => scripts.get(name) as Script);

  /** Takes the scripts as one program, in which each may call the others' functions. */
  function check(names: Iterable<string>) {
    const program = parsed(names);
    const language = checkLanguage(program);
    const types = checkTypes(framework, program);
    const members = checkMembers(framework, program);
    const refusals = [language, types, members].flatMap((part) => part.refusals);
    return { ...language, ...types, ...members, refusals };
  }

  it('holds for scripts/', () => {
    const { refusals, types, uses, commands } = check(SHIPPED.keys());
    expectNone(refusals);

    // A check that saw nothing would refuse nothing.
    const members = new Set(uses.flatMap((use) => (use.foundIn === 'framework' ? use.member : [])));
    console.log(
      `      ${types.size} types are named, and ${members.size} members of .NET are used`,
    );
    expect(types.size).to.be.above(50);
    expect(members.size).to.be.above(150);
    expect([...members]).to.include.members([
      'System.IO.File::Open/4',
      'Microsoft.Win32.RegistryKey.GetValue/3',
    ]);
    expect([...commands], 'every allowed command is used').to.include.members(COMMANDS);
  });

  it("holds for the acceptance suite's scripts", () => {
    expect(ACCEPTANCE.size).to.be.above(0);
    expectNone(check([...SHIPPED.keys(), ...ACCEPTANCE.keys()]).refusals);
  });

  it('holds for the syntax and the commands of each script as it is sent', () => {
    expectNone(parsed(SENT.keys()).flatMap((script) => checkLanguage([script]).refusals));
  });

  for (const [sample, reason] of Object.entries(REFUSED)) {
    it(`refuses ${JSON.stringify(sample)}`, () => {
      expect(check([sample]).refusals.map(({ what }) => what)).to.include(reason);
    });
  }

  it('accepts what 5.1 has and no script uses', () => {
    expectNone(ACCEPTED.flatMap((sample) => check([sample]).refusals));
  });
});

function filesIn(folder: string): Sources {
  const url = new URL(`../../${folder}/`, import.meta.url);
  const names = readdirSync(url, { recursive: true, encoding: 'utf8' });
  return new Map(
    names
      .filter((name) => name.endsWith('.ps1'))
      .map((name) => [`${folder}/${name}`, readFileSync(new URL(name, url), 'utf8')]),
  );
}

function expectNone(refusals: Refusal[]): void {
  const lines = refusals.map(({ script, line, what }) => `${script}:${line}: ${what}`);
  const hint = '5.1 is not known to have these. A ? is a value of unknown type: cast it';
  expect(lines, hint).to.eql([]);
}
