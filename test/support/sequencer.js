import Sequencer from "@jest/test-sequencer";

/** On a new machine jest has no timings, and would start the longest suites last. */
const LONGEST = [
  "platforms/openstack/services",
  "system/clusterapi/move",
  "system/operator/",
  "system/leadership/",
  "conformance/",
  "platforms/aws/",
  "system/provisioning/",
  "platforms/libvirt/destroy",
  "platforms/libvirt/as-found",
  "system/package/",
];

/** A kubelet's probes and grace periods do not stretch with the load, so the Pod suite waits for the crowd to thin. */
const rank = ({ path }) =>
  path.includes("/test/system/pods/")
    ? LONGEST.length + 1
    : [...LONGEST, ""].findIndex((start) => path.includes(`/test/${start}`));

export default class extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => rank(a) - rank(b));
  }
}
