import { beforeEach, expect, test } from "@jest/globals";
import { proxyFor } from "../../../src/net/proxy.js";

const PROXY = "http://proxy.test:3128/";
const proxyOf = (url: string): string | undefined => proxyFor(new URL(url))?.href;

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/proxy$/i.test(name)) delete process.env[name];
});

test.each([
  ["", "localhost LOCALHOST:8443 127.0.0.1 127.9.9.9:1 [::1] [::ffff:127.0.0.1]", "a.localhost localhost.test [::2]"],
  ["corp.test", "corp.test a.b.corp.test:8443", "mycorp.test corp.test.other.test"],
  [".corp.test", "a.corp.test", "corp.test"],
  ["*.corp.test", "a.corp.test", "corp.test acorp.test"],
  ["*corp.test,a.*.test", "", "corp.test mycorp.test a.b.test"],
  [" A.test , ,b.test:443,c.test:8443,:443", "a.test b.test x.b.test c.test:8443", "b.test:8443 c.test d.test"],
  ["a.test b.test", "", "a.test b.test"],
  ["a.test,*", "b.test 192.0.2.1", ""],
  ["bücher.test", "bücher.test a.xn--bcher-kva.test", "bucher.test"],
  ["192.0.2.1,192.0.2.2:8443", "192.0.2.1:1 192.0.2.2:8443 [::ffff:192.0.2.1]", "192.0.2.2 192.0.2.10"],
  ["192.0.2.77/25", "192.0.2.1 192.0.2.127:6443", "192.0.2.128 a.test"],
  ["2001:db8::1,[2001:db8::2]:443,[2001:db8::3]:80", "[2001:db8:0::1] [2001:db8::2]", "[2001:db8::3]"],
  ["2001:db8:a::/48", "[2001:db8:a::9]", "[2001:db8:b::9]"],
  ["::/0", "[2001:db8::1]", "192.0.2.1"],
  ["0.0.0.0/0", "192.0.2.1", "[2001:db8::1] a.test"],
  ["192.0.2.0/33,.2.1,192.0.2.*,a.test/8", "", "192.0.2.1 a.test"],
])("with NO_PROXY=%j, %j are reached directly and %j through the proxy", (NO_PROXY, direct, proxied) => {
  Object.assign(process.env, { HTTPS_PROXY: PROXY, NO_PROXY });
  const hosts = `${direct} ${proxied}`.split(" ").filter(Boolean);
  expect(hosts.filter((host) => proxyOf(`https://${host}`) === PROXY).join(" ")).toBe(proxied);
});

test("a variable in capitals wins unless it is empty, and no other variable counts", () => {
  Object.assign(process.env, { ALL_PROXY: PROXY, npm_config_proxy: PROXY, HTTP_PROXY: PROXY });
  expect(proxyOf("https://a.test")).toBeUndefined();
  Object.assign(process.env, { http_proxy: "lower.test", HTTPS_PROXY: "", https_proxy: "lower.test" });
  Object.assign(process.env, { NO_PROXY: "b.test", no_proxy: "a.test" });
  expect(["http://a.test", "https://a.test", "https://b.test"].map(proxyOf)).toEqual([
    PROXY,
    "http://lower.test/",
    undefined,
  ]);
});

test("a proxy with no scheme speaks plain HTTP, and an unusable one is refused without its password", () => {
  process.env.HTTPS_PROXY = "user:secret@proxy.test:3128";
  expect(proxyOf("https://a.test")).toBe("http://user:secret@proxy.test:3128/");
  for (const value of ["socks5://user:secret@proxy.test", "http://user:secret@proxy.test:port"]) {
    process.env.HTTPS_PROXY = value;
    expect(() => proxyOf("https://a.test")).toThrow(/^HTTPS_PROXY is not the address of an http or https proxy$/);
  }
});
