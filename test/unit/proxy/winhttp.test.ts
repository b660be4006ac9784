import { expect } from 'chai';
import { toWinHttp } from '../../../src/proxy/winhttp.js';
import { failureOf } from '../../harness/support/failures.js';

function translate(
  HTTP_PROXY: string | null,
  HTTPS_PROXY: string | null = null,
  NO_PROXY: string | null = null,
) {
  const warnings: string[] = [];
  const warn = (warning: string) => void warnings.push(warning);
  return {
    ...toWinHttp({ HTTP_PROXY, HTTPS_PROXY, NO_PROXY }, 'inventory.yaml:7', warn),
    warnings,
  };
}

const bypassFor = (noProxy: string) => translate('http://proxy.example', null, noProxy);

describe('the proxy for WinHTTP', () => {
  const proxies: [string | null, string | null, string][] = [
    ['http://a.example:3128', 'HTTP://B.example:8080/', 'http=a.example:3128;https=b.example:8080'],
    [null, 'http://a.example', 'https=a.example:80'],
    ['http://[fd00::8]:3128', 'http://[fd00::9]', 'http=[fd00::8]:3128;https=[fd00::9]:80'],
    ['http://bücher.example:3128', null, 'http=xn--bcher-kva.example:3128'],
  ];
  for (const [http, https, proxy] of proxies) {
    it(`is ${proxy}`, () => {
      expect(translate(http, https)).to.eql({ proxy, bypass: '', warnings: [] });
    });
  }

  it('is nothing where the variables name no proxy', () => {
    expect(translate(null)).to.eql({ warnings: [] });
  });

  for (const credentials of ['svc:Heron', 'Heron', 'svc:a@b;Heron=']) {
    it(`leaves out ${credentials}, with a warning`, () => {
      const { proxy, warnings } = translate(`http://${credentials}@a.example:3128`);
      expect(proxy).to.equal('http=a.example:3128');
      expect(warnings.join()).to.include('without its user and password').and.not.include('Heron');
    });
  }

  it('is refused if it speaks TLS', async () => {
    const { message } = await failureOf(() => translate(null, 'https://svc:Heron@a.example'));
    expect(message).to.include('inventory.yaml:7: HTTPS_PROXY').and.not.include('Heron');
  });
});

describe('the bypass list for WinHTTP', () => {
  const exact = {
    '*': '*',
    '.svc,*.Corp.example': '*.svc;*.corp.example',
    'corp.example,.corp.example': 'corp.example;*.corp.example',
    '.bücher.example': '*.xn--bcher-kva.example',
    '10.1.2.3,fd00::1': '10.1.2.3;[fd00::1]',
    '10.0.0.0/8,192.168.0.0/16,10.1.2.0/24,10.1.2.3/32': '10.*;192.168.*;10.1.2.*;10.1.2.3',
    '10.129.7.7/14': '10.128.*;10.129.*;10.130.*;10.131.*',
    '10.1.2.7/31': '10.1.2.6;10.1.2.7',
  };
  for (const [noProxy, bypass] of Object.entries(exact)) {
    it(`has ${bypass} for ${noProxy}`, () => {
      expect(bypassFor(noProxy)).to.deep.include({ bypass, warnings: [] });
    });
  }

  it('quotes no piece of a password', () => {
    const { warnings } = bypassFor('.svc,http://svc:heron,egret@proxy.example');
    expect(warnings.join())
      .to.include('no exact form')
      .and.not.match(/heron|egret/);
  });

  const inexact = {
    'fd00::/8': '',
    '10.0.0.0/17': '',
    '0.0.0.0/0': '',
    'a.example;*': '',
    'web-*': '',
    '10.1.2.3:8443': ';10.1.2.3:8443',
    '[fd00::1]:443': ';[fd00::1]:443',
    'a.example:*': '',
  };
  for (const [entry, rest] of Object.entries(inexact)) {
    it(`warns of ${entry}, and keeps the other entries`, () => {
      const { bypass, warnings } = bypassFor(`.svc,${entry}`);
      expect(bypass).to.equal(`*.svc${rest}`);
      expect(warnings).to.have.length(1);
      expect(warnings[0]).to.include(`"${entry}" has no exact form`);
    });
  }
});
