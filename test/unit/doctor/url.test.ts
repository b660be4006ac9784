import { expect } from 'chai';
import { urlToExplain } from '../../../src/commands/doctor/url.js';

describe('what doctor --url takes', () => {
  const HUB = 'https://registry-1.docker.io/v2/';
  for (const [image, url] of Object.entries({
    'registry.example/shop/web:2': 'https://registry.example/v2/',
    ' Registry.Example:5000/web ': 'https://registry.example:5000/v2/',
    'registry.example/web:2@sha256:0a1b': 'https://registry.example/v2/',
    '[fd00::8]:5000/web': 'https://[fd00::8]:5000/v2/',
    'localhost/web': 'https://localhost/v2/',
    'docker.io/library/web': HUB,
    'shop/web': HUB,
    'web:1.25': HUB,
  })) {
    it(`reads ${image} as an image at ${url}`, () => expect(urlToExplain(image)).to.equal(url));
  }

  for (const typed of [
    'http://registry.example/web',
    'ftp://registry.example/web',
    'registry.example',
    'registry.example:5000',
    'me:secret@registry.example/web',
    'registry.example:99999/web',
  ]) {
    it(`takes ${typed} for no image`, () => expect(urlToExplain(typed)).to.equal(typed));
  }
});
