import { expect } from 'chai';
import fc from 'fast-check';
import { loadScript } from '../../src/windows/scripts.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { runPowerShell } from '../harness/lab/powershell.js';

const AWKWARD = [
  ...['', '"', '\\', '\\"', '\\\\n', '\\u0041', '[', '}', ',', ':', ' ', 'null', 'true', '7'],
  ...['$&', '$1', '$(1)', '\n', 'a\r\n', '\0\b\f\t', '\u2028', '\u00ad', '‘ü’ 😀', 'x'.repeat(2e5)],
];

describe("the scripts' JSON", () => {
  const fleet = useFleet({ reset: 'once' });

  it('gives back what it read', async () => {
    const sent = {
      awkward: AWKWARD,
      random: fc.sample(fc.string({ unit: 'grapheme' }), { seed: 1, numRuns: 100 }),
      shapes: [[], [[]], [null], [[1], [2, 3]], {}, [{}], { keys: [], count: { items: null } }],
      scalars: [null, true, false, 0, -1, Number.MAX_SAFE_INTEGER],
    };
    const base64 = Buffer.from(JSON.stringify(sent)).toString('base64');
    const script = `${loadScript('lib/json')}
      $utf8 = [Text.Encoding]::UTF8
      $json = Format-Json (Read-Json $utf8.GetString([Convert]::FromBase64String('${base64}')))
      [Convert]::ToBase64String($utf8.GetBytes($json))`;
    const received = Buffer.from(await runPowerShell(fleet(), 'win-1', script), 'base64');
    expect(JSON.parse(received.toString())).to.eql(sent);
  });

  it('writes null for a member that a command left without a value', async () => {
    const script = `${loadScript('lib/json')}
      Format-Json @{ nothing = & {}; list = @(& {}) }`;
    const received = await runPowerShell(fleet(), 'win-1', script);
    expect(JSON.parse(received)).to.eql({ nothing: null, list: [] });
  });
});
