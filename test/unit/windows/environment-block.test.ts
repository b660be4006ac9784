import { expect } from 'chai';
import fc from 'fast-check';
import { toServiceFacts } from '../../../src/windows/services.js';

const SEEDED = { seed: 20_260_301, numRuns: 300 };

function environmentIn(block: Uint8Array) {
  const environment = Buffer.from(block).toString('base64');
  const process = { name: 'a', pid: 1, launchedBy: [], environment, problem: null, apiServers: [] };
  const raw = { name: 'a', automatic: true, running: true, usesNssm: false, overrides: [] };
  return toServiceFacts(['a'], [{ ...raw, processes: [process] }])[0].processes[0];
}

describe("a process's environment block", () => {
  it('gives back any variables, whatever follows its end', () => {
    const value = fc.string({ unit: 'grapheme' }).filter((text) => !text.includes('\0'));
    const entries = fc.uniqueArray(fc.tuple(fc.stringMatching(/^[A-Z_]{1,12}$/), value), {
      minLength: 1,
      selector: ([name]) => name,
    });
    fc.assert(
      fc.property(entries, fc.uint8Array(), (variables, rest) => {
        const text = `${variables.map((entry) => entry.join('=')).join('\0')}\0\0`;
        const { environment } = environmentIn(Buffer.concat([Buffer.from(text, 'utf16le'), rest]));
        expect([...environment!]).to.deep.equal(variables);
      }),
      SEEDED,
    );
  });

  it('is either read or said to be unreadable, whatever its bytes', () => {
    fc.assert(
      fc.property(fc.uint8Array(), (bytes) => {
        const { environment, unreadableBecause } = environmentIn(bytes);
        expect(environment === null).to.equal(unreadableBecause !== undefined);
      }),
      SEEDED,
    );
  });
});
