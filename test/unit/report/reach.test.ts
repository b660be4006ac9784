import { expect } from 'chai';
import { untestedIn } from '../../../src/report/reach.js';
import { render } from '../../../src/report/render.js';
import type { Reach } from '../../../src/results/types.js';
import { drifted, fleet } from './results.js';

describe("the preflight's proof in a report", () => {
  const url = 'https://mirrored.example/v2/';
  const reach: Reach = {
    proved: ['https://registry.example/v2/'],
    notTested: [{ url, reason: `${url} without a proxy: no answer in time` }],
    failed: [],
  };

  for (const format of ['text', 'markdown', 'junit'] as const) {
    const report = (preflight?: Reach) =>
      render(fleet('diff', 'drift', [drifted('win-1', { preflight })]), format, {
        color: false,
        columns: null,
      });

    it(`says in ${format} what was proved, and what was not tested`, () => {
      expect(report(reach))
        .to.match(/Proved with the new settings: .*registry\.example/)
        .and.match(/Not tested: .*mirrored\.example.*no answer in time/);
      expect(report({ proved: [], notTested: [], failed: [] }))
        .to.include('Not tested: no registry was found')
        .and.not.include('Proved');
      expect(report()).not.to.match(/Proved|Not tested/);
    });
  }

  it('names the URLs that one cause left untested, where the cause does not', () => {
    const reason = 'proxy.example:3128: no answer in time. It does not work now either';
    const notTested = ['https://a.example/v2/', 'https://b.example/v2/'].map((url) => ({
      url,
      reason,
    }));
    expect(untestedIn({ proved: [], notTested, failed: [] })).to.eql([
      `https://a.example/v2/, https://b.example/v2/: ${reason}`,
    ]);
  });
});
