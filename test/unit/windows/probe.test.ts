import { expect } from 'chai';
import { attemptsFor, judgeProbe } from '../../../src/windows/probe.js';
import type { AttemptResult } from '../../../src/windows/protocol.js';

const at = (stage: AttemptResult['stage'], status: number | null) => ({
  stage,
  status,
  problem: status === null ? 'no answer in time' : null,
});

describe('a proxy probe', () => {
  const endpoints = {
    'http://proxy.example': ['proxy.example', 80, false, 'proxy.example:80'],
    'https://proxy.example/': ['proxy.example', 443, true, 'proxy.example:443'],
    'http://[fd00::8]:3128': ['fd00::8', 3128, false, '[fd00::8]:3128'],
  };
  for (const [proxyUrl, expected] of Object.entries(endpoints)) {
    it(`asks ${proxyUrl} for nothing but itself`, () => {
      const asked = attemptsFor({ proxyUrl, checkUrls: [] }).map(({ host, port, tls, request }) => [
        host,
        port,
        tls,
        /^CONNECT (\S+)/.exec(request)?.[1],
      ]);
      expect(asked).to.eql([expected]);
    });
  }

  it('gives the decoded credentials to the proxy, and not to the site behind it', () => {
    const proxyUrl = 'http://CORP%5Csvc:a%23%E4:b@proxy.example';
    const [, check] = attemptsFor({ proxyUrl, checkUrls: ['https://site.example/a b?c#d'] });
    expect(check.request).to.match(/^CONNECT site\.example:443 /);
    expect(check.request).to.include(
      `Proxy-Authorization: Basic ${btoa('CORP\\svc:a#\xE4:b')}\r\n`,
    );
    expect(check.tunnel?.request)
      .to.match(/^GET \/a%20b\?c /)
      .and.not.include('Authorization');
  });

  const verdicts: [string, AttemptResult[], string][] = [
    ['a denied tunnel to itself', [at('proxy', 403)], 'ok'],
    ['401 for a tunnel', [at('proxy', 401)], 'credentials-refused'],
    ['silence', [at('proxy', null)], 'unreachable'],
    ['no connection', [at('connect', null), at('connect', null)], 'unreachable'],
    ['a URL that works without a login', [at('proxy', 407), at('origin', 200)], 'ok'],
    ['a proxy that cannot reach itself', [at('proxy', null), at('proxy', 302)], 'ok'],
    ['407 for a URL', [at('proxy', 403), at('proxy', 407)], 'credentials-refused'],
    ["a site's own 401", [at('proxy', 200), at('proxy', 401)], 'check-failed'],
    ['a silent site', [at('proxy', 200), at('origin', null)], 'check-failed'],
  ];
  for (const [what, results, outcome] of verdicts) {
    it(`takes ${what} as ${outcome}`, () => {
      const checkUrls = results.slice(1).map(() => 'https://me:Heron8@site.example/');
      const verdict = judgeProbe(
        { proxyUrl: 'http://svc:Heron7@proxy.example', checkUrls },
        results,
      );
      expect(verdict.outcome).to.equal(outcome);
      expect(verdict.detail).to.include('proxy.example:80').and.not.include('Heron');
    });
  }
});
