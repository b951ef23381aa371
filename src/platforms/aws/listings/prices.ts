/** On-demand prices from the Price List API. */
import { GetProductsCommand } from "@aws-sdk/client-pricing";
import * as z from "zod";
import type { Usage } from "../../../engine/usage.js";
import { parseIfValid } from "../../../input/parse.js";
import { HOURS_A_MONTH, type Price } from "../../shared/prices.js";
import type { Service } from "../client/service.js";

interface Query {
  readonly service: string;
  readonly attributes: Readonly<Record<string, string>>;
  /** Filters alone also give data transfer, Outposts and the like. This is the one usage type, without its region. */
  readonly usageType: RegExp;
}

const balancer = (productFamily: string): Query => ({
  service: "AWSELB",
  attributes: { productFamily },
  usageType: /^LoadBalancerUsage$/,
});

const QUERIES: Readonly<Record<string, (type: string) => Query | false>> = {
  // A type with a word after it is Spot, or has a licence.
  "ec2:instance": (instanceType) =>
    !instanceType.includes(" ") && {
      service: "AmazonEC2",
      attributes: { instanceType, operation: "RunInstances", tenancy: "Shared", capacitystatus: "Used" },
      usageType: /^BoxUsage(:|$)/,
    },
  "ec2:volume": (volumeApiName) => ({
    service: "AmazonEC2",
    attributes: { productFamily: "Storage", volumeApiName },
    usageType: /^EBS:VolumeUsage(\.|$)/,
  }),
  "ec2:snapshot": () => ({
    service: "AmazonEC2",
    attributes: { productFamily: "Storage Snapshot" },
    usageType: /^EBS:SnapshotUsage$/,
  }),
  "ec2:nat-gateway": () => ({
    service: "AmazonEC2",
    attributes: { productFamily: "NAT Gateway" },
    usageType: /^NatGateway-Hours$/,
  }),
  "ec2:elastic-ip": (type) => ({
    service: "AmazonVPC",
    attributes: { group: "VPCPublicIPv4Address" },
    usageType: type === "idle" ? /^PublicIPv4:IdleAddress$/ : /^PublicIPv4:InUseAddress$/,
  }),
  "ec2:vpc-endpoint": (type) =>
    type === "Interface" && {
      service: "AmazonVPC",
      attributes: { productFamily: "VpcEndpoint" },
      usageType: /^VpcEndpoint-Hours$/,
    },
  "elb:load-balancer": () => balancer("Load Balancer"),
  "elbv2:load-balancer": (type) => balancer(`Load Balancer-${type.charAt(0).toUpperCase()}${type.slice(1)}`),
};

/** "USE2-" and the like. Ireland's is "EU-", and Virginia often has none. */
const REGION_PREFIX = /^(?:[A-Z]{2,4}\d|EU)-/;

const dimension = z.object({
  unit: z.string(),
  beginRange: z.string().default("0"),
  pricePerUnit: z.record(z.string(), z.string()),
});
const productSchema = z.object({
  product: z.object({ attributes: z.object({ usagetype: z.string() }) }),
  terms: z.object({ OnDemand: z.record(z.string(), z.object({ priceDimensions: z.record(z.string(), dimension) })) }),
});

/** How many hours each of the API's units covers, if it measures what `usage` does. */
function hoursIn(unit: string, usage: Usage): number | undefined {
  if (usage.unit === "GiB") return /^GB-Mo(nth)?$/i.test(unit) ? HOURS_A_MONTH : undefined;
  return /^(Hrs|Hours?)$/i.test(unit) ? 1 : undefined;
}

export async function priceOf(pricing: Service, regionCode: string, usage: Usage): Promise<Price> {
  const query = QUERIES[usage.kind]?.(usage.type ?? "");
  if (!query) return { unknown: "the Price List API is not asked about this" };
  const Filters = Object.entries({ ...query.attributes, regionCode }).map(([Field, Value]) => ({
    Type: "TERM_MATCH" as const,
    Field,
    Value,
  }));
  const texts = await pricing.all(
    GetProductsCommand,
    { ServiceCode: query.service, Filters },
    (page) => page.PriceList,
  );
  const prices = texts
    .flatMap((text) => parseIfValid(productSchema, String(text)) ?? [])
    .filter(({ product }) => query.usageType.test(product.attributes.usagetype.replace(REGION_PREFIX, "")))
    .flatMap(({ terms }) => Object.values(terms.OnDemand).flatMap((term) => Object.values(term.priceDimensions)))
    .flatMap(({ unit, beginRange, pricePerUnit }) => {
      const hours = Number(beginRange) === 0 ? hoursIn(unit, usage) : undefined;
      return hours
        ? Object.entries(pricePerUnit).map(([currency, amount]) => ({ currency, hourly: Number(amount) / hours }))
        : [];
    })
    // A reservation has an entry of its own, at no cost.
    .filter(({ hourly }) => hourly > 0);
  const [price] = prices;
  if (!price) return { unknown: "the Price List API has no price for it" };
  return prices.every(({ hourly }) => hourly === price.hourly)
    ? price
    : { unknown: "the Price List API has several prices for it" };
}
