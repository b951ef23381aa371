/**
 * A stand-in for the Price List API's GetProducts. The attributes, usage types and units are those of real replies,
 * among them the neighbours that a filter also returns. The amounts are made up.
 */
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const MACHINE = { operation: "RunInstances", operatingSystem: "Linux", tenancy: "Shared", capacitystatus: "Used" };
const machine = (instanceType, usage, amount, more = {}) => [
  "AmazonEC2",
  "Compute Instance",
  { ...MACHINE, instanceType, usagetype: `${usage}:${instanceType}`, ...more },
  "Hrs",
  amount,
];
const balancer = (family, usagetype, unit, amount) => ["AWSELB", family, { usagetype }, unit, amount];
const address = (usagetype, amount) => [
  "AmazonVPC",
  undefined,
  { group: "VPCPublicIPv4Address", usagetype },
  "Hrs",
  amount,
];

const PRODUCTS = [
  machine("m6i.xlarge", "UnusedBox", 9, { capacitystatus: "UnusedCapacityReservation" }),
  machine("m6i.xlarge", "BoxUsage", 9, { operation: "RunInstances:0002", operatingSystem: "Windows" }),
  machine("m6i.xlarge", "BoxUsage", 0, { marketoption: "CapacityBlock" }),
  machine("m6i.xlarge", "BoxUsage", 0.2, { marketoption: "OnDemand" }),
  ["AmazonEC2", "System Operation", { volumeApiName: "gp3", usagetype: "EBS:VolumeP-IOPS.gp3" }, "IOPS-Mo", 9],
  ["AmazonEC2", "Storage", { volumeApiName: "gp3", usagetype: "EBS:VolumeUsage.gp3" }, "GB-Mo", 0.073],
  ["AmazonEC2", "Storage", { volumeApiName: "io2", usagetype: "EBS:VolumeUsage.io2" }, "GB-month", 0.146],
  ["AmazonEC2", "Storage Snapshot", { usagetype: "EBS:SnapshotArchiveStorage" }, "GB-Mo", 9],
  ["AmazonEC2", "Storage Snapshot", { usagetype: "EBS:SnapshotUsage.outposts" }, "GB-Mo", 9],
  ["AmazonEC2", "Storage Snapshot", { usagetype: "EBS:SnapshotUsage" }, "GB-Mo", 0.0365],
  ["AmazonEC2", "NAT Gateway", { usagetype: "NatGateway-Bytes" }, "GB", 9],
  ["AmazonEC2", "NAT Gateway", { usagetype: "RegionalNatGateway-Hours" }, "Hrs", 9],
  ["AmazonEC2", "NAT Gateway", { usagetype: "NatGateway-Hours" }, "Hrs", 0.04],
  address("PublicIPv4:InUseAddress", 0.005),
  address("PublicIPv4:IdleAddress", 0.006),
  balancer("Load Balancer-Network", "LCUUsage", "LCU-Hrs", 9),
  balancer("Load Balancer-Network", "TS-LoadBalancerUsage", "Hrs", 9),
  balancer("Load Balancer-Network", "LoadBalancerUsage", "Hrs", 0.02),
  balancer("Load Balancer", "LoadBalancerUsage", "Hrs", 0.03),
];
/** With a region's prefix to its usage types, and a factor for its amounts. */
const REGIONS = { "us-east-1": ["", 1], "eu-west-1": ["EU-", 2] };

const CATALOGUE = Object.entries(REGIONS).flatMap(([regionCode, [prefix, factor]]) =>
  PRODUCTS.map(([serviceCode, productFamily, own, unit, amount], index) => {
    const sku = `SKU${index}`;
    const attributes = { ...own, usagetype: prefix + own.usagetype, regionCode, servicecode: serviceCode };
    const term = (USD) => ({
      [`${sku}.TERM`]: {
        sku,
        priceDimensions: { [`${sku}.TERM.RATE`]: { unit, beginRange: "0", endRange: "Inf", pricePerUnit: { USD } } },
      },
    });
    const terms = { Reserved: term("0.0010000000"), OnDemand: term((amount * factor).toFixed(10)) };
    return { serviceCode, product: { sku, productFamily, attributes }, terms };
  }),
);

/** It answers two products a page. With `denied` set, it refuses. */
export async function startPriceList() {
  const list = { requests: [], denied: false };
  async function answer(request, response) {
    const { ServiceCode, Filters, NextToken = 0 } = await json(request);
    list.requests.push({ Filters, signedFor: /\/([\w-]+)\/pricing\//.exec(request.headers.authorization)?.[1] });
    const fits = ({ serviceCode, product }) =>
      serviceCode === ServiceCode &&
      Filters.every(({ Field, Value }) => (product[Field] ?? product.attributes[Field]) === Value);
    const [found, end] = [CATALOGUE.filter(fits), Number(NextToken) + 2];
    const page = {
      FormatVersion: "aws_v1",
      PriceList: found.slice(end - 2, end).map((product) => JSON.stringify(product)),
      NextToken: end < found.length ? String(end) : undefined,
    };
    response.writeHead(list.denied ? 400 : 200, { "content-type": "application/x-amz-json-1.1" });
    response.end(JSON.stringify(list.denied ? { __type: "AccessDeniedException", Message: "Denied" } : page));
  }
  const server = createServer((request, response) => void answer(request, response)).listen(0, "127.0.0.1");
  await once(server, "listening");
  const env = { AWS_ENDPOINT_URL_PRICING: `http://127.0.0.1:${server.address().port}` };
  return Object.assign(list, { env, stop: () => server.close().closeAllConnections() });
}
