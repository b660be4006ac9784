import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { type Assumption, judge, NotShown } from '../windows/assumption.js';
import { RESTART, SECOND_REQUEST } from '../windows/assumptions/restart.js';
import { renderReport } from '../windows/report.js';
import { spellingsOf } from '../windows/spellings.js';
import { ASSUMPTIONS } from '../windows/suite.js';

describe('the acceptance suite', () => {
  it('has one row in its page for each assumption', () => {
    const page = readFileSync(
      new URL('../../docs/dev/windows-assumptions.md', import.meta.url),
      'utf8',
    );
    const listed = [...page.matchAll(/^\| `([^`]+)`/gm)].map(([, id]) => id);
    expect(listed).to.have.members(ASSUMPTIONS.map(({ id }) => id));
  });

  it('knows a password in clear and in base64, wherever it stands', () => {
    const betrays = (text: string) => spellingsOf('PlantedHeron7').some((s) => text.includes(s));
    expect(betrays('http://svc:PlantedHeron7@proxy.example')).to.equal(true);
    for (const encoding of ['utf8', 'utf16le'] as const) {
      const encoded = (text: string) => Buffer.from(text, encoding).toString('base64');
      for (const lead of ['', 'a', 'ab']) {
        expect(betrays(encoded(`${lead}:PlantedHeron7@proxy`))).to.equal(true);
        expect(betrays(encoded(`${lead}:another@proxy`))).to.equal(false);
      }
    }
  });

  it('excuses a failure only under Wine, and only for what Wine lacks', async () => {
    const checks = [
      () => {},
      () => Promise.reject(new Error()),
      () => Promise.reject(new NotShown()),
    ];
    const outcomes = (isWine: boolean, limits: Partial<Assumption<null>>) =>
      Promise.all(
        checks.map(async (check) => {
          return (await judge({ id: 'a', claim: 'A', check, ...limits }, null, isWine)).outcome;
        }),
      );
    const [wineLacks, labStandIn] = ['has no event log', 'kubelet'];
    const plain = ['holds', 'FAILS', 'not shown'];
    expect(await outcomes(false, { wineLacks, labStandIn })).to.eql(plain);
    expect(await outcomes(true, {})).to.eql(plain);
    expect(await outcomes(true, { labStandIn })).to.eql(['not shown', 'FAILS', 'not shown']);
    expect(await outcomes(true, { wineLacks })).to.eql(['not shown', 'not shown', 'not shown']);
  });

  it("keeps a failed hook's output out of the report", async () => {
    const error = { code: 'after-node-failed', message: 'It said token=PlantedHeron7', hint: '' };
    const trial = { sync: async () => ({ result: { result: 'failed', hosts: [{ error }] } }) };
    expect(await judge(RESTART[0], trial, false)).to.include({
      outcome: 'FAILS',
      detail: 'The sync ended as failed, with after-node-failed.',
    });
  });

  it('cancels the restart that it scheduled even if the second request breaks', async () => {
    const sent: string[] = [];
    const run = async (_: string, request: { arguments: string }) => {
      if (sent.push(request.arguments) === 2) throw new Error('Connection lost');
      return { code: 0 };
    };
    expect(await judge(SECOND_REQUEST, { run }, false)).to.include({ outcome: 'FAILS' });
    expect(sent.at(-1)).to.equal('/a');
  });

  it("masks a password that a node's own words bring into the report", () => {
    const detail = 'Cannot reach http://svc:PlantedHeron7@proxy.example\u001b[2J';
    const report = renderReport(null, [{ id: 'a', claim: 'A', outcome: 'FAILS', detail }]);
    expect(report).to.include('proxy.example').and.include('Failed: 1.');
    expect(report).not.to.include('PlantedHeron7').and.not.include('\u001b');
  });
});
