"""A cluster under construction, and the calls that several of its creators make alike."""

import json
import uuid
from collections.abc import Sequence
from typing import Any

from account import client, items

Json = dict[str, Any]
Tags = dict[str, str]
RHCOS_AMI = "ami-0123456789abcdef0"
CAPA = "sigs.k8s.io/cluster-api-provider-aws"
ANYWHERE = "0.0.0.0/0"
MACHINE_NETWORK = "10.0.0.0/16"
ROOT_DISK = [{"DeviceName": "/dev/xvda", "Ebs": {"VolumeSize": 120, "VolumeType": "gp3", "DeleteOnTermination": True}}]


def policy(**statement: Any) -> str:
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})


POLICY = policy(Action="ec2:Describe*", Resource="*")
EC2_TRUST = policy(Action="sts:AssumeRole", Principal={"Service": "ec2.amazonaws.com"})


def suffix(length: int = 5) -> str:
    """In place of a random string or a hash."""
    return uuid.uuid4().hex[:length]


def listed(tags: Tags) -> list[Json]:
    return [{"Key": key, "Value": value} for key, value in tags.items()]


def tagging(tags: Tags, *kinds: str) -> Json:
    return {"TagSpecifications": [{"ResourceType": kind, "Tags": listed(tags)} for kind in kinds]} if tags else {}


def rule(protocol: str, ports: int | tuple[int, int] | None, sources: Sequence[str], description: str = "") -> Json:
    """An ingress rule. Each source is a group's ID or an address range."""
    low, high = ports if isinstance(ports, tuple) else (ports, ports)
    note = {"Description": description} if description else {}
    parts = {"FromPort": low, "ToPort": high,
             "IpRanges": [{"CidrIp": source, **note} for source in sources if "/" in source],
             "UserIdGroupPairs": [{"GroupId": source, **note} for source in sources if "/" not in source]}
    return {"IpProtocol": protocol} | {name: value for name, value in parts.items() if value not in (None, [])}


def alias(name: str, balancer: Json, kind: str = "A", check_health: bool = False) -> Json:
    return {"Name": f"{name}.", "Type": kind, "AliasTarget": {
        "DNSName": balancer["DNSName"], "HostedZoneId": balancer["CanonicalHostedZoneId"], "EvaluateTargetHealth": check_health}}


class Site:
    """A VPC and the account around it."""

    def __init__(self, region: str, zones: int, base_domain: str) -> None:
        self.region, self.base_domain = region, base_domain
        self.ec2, self.iam, self.route53 = (client(service, region) for service in ("ec2", "iam", "route53"))
        self.zones = [z["ZoneName"] for z in self.ec2.describe_availability_zones()["AvailabilityZones"]][:zones]
        self.vpc = ""
        self.public: list[str] = []
        self.private: list[str] = []

    def create_vpc(self, tags: Tags) -> None:
        self.vpc = self.ec2.create_vpc(CidrBlock=MACHINE_NETWORK, **tagging(tags, "vpc"))["Vpc"]["VpcId"]

    def internet_gateway(self, tags: Tags) -> str:
        gateway: str = self.ec2.create_internet_gateway(**tagging(tags, "internet-gateway"))["InternetGateway"]["InternetGatewayId"]
        self.ec2.attach_internet_gateway(InternetGatewayId=gateway, VpcId=self.vpc)
        return gateway

    def nat_gateway(self, subnet: str, address_tags: Tags, tags: Tags) -> str:
        address = self.ec2.allocate_address(Domain="vpc", **tagging(address_tags, "elastic-ip"))["AllocationId"]
        return str(self.ec2.create_nat_gateway(SubnetId=subnet, AllocationId=address, **tagging(tags, "natgateway"))["NatGateway"]["NatGatewayId"])

    def route_table(self, tags: Tags, **target: str) -> str:
        table: str = self.ec2.create_route_table(VpcId=self.vpc, **tagging(tags, "route-table"))["RouteTable"]["RouteTableId"]
        self.ec2.create_route(RouteTableId=table, DestinationCidrBlock=ANYWHERE, **target)
        return table

    def subnet(self, zone: str, block: int, table: str, tags: Tags) -> str:
        subnet: str = self.ec2.create_subnet(VpcId=self.vpc, AvailabilityZone=zone, CidrBlock=f"10.0.{block * 16}.0/20",
                                             **tagging(tags, "subnet"))["Subnet"]["SubnetId"]
        self.ec2.associate_route_table(RouteTableId=table, SubnetId=subnet)
        return subnet

    def s3_endpoint(self, tables: list[str], tags: Tags) -> None:
        self.ec2.create_vpc_endpoint(VpcId=self.vpc, ServiceName=f"com.amazonaws.{self.region}.s3", VpcEndpointType="Gateway",
                                     RouteTableIds=tables, **tagging(tags, "vpc-endpoint"))

    def group(self, name: str, description: str, tags: Tags, *rules: Json) -> str:
        group: str = self.ec2.create_security_group(GroupName=name, Description=description, VpcId=self.vpc,
                                                    **tagging(tags, "security-group"))["GroupId"]
        if rules:
            self.allow(group, *rules)
        return group

    def allow(self, group: str, *rules: Json) -> None:
        self.ec2.authorize_security_group_ingress(GroupId=group, IpPermissions=list(rules))

    def role(self, name: str, policy_name: str, tags: Tags, trust: str = EC2_TRUST, **more: str) -> str:
        self.iam.create_role(RoleName=name, AssumeRolePolicyDocument=trust, Tags=listed(tags), **more)
        self.iam.put_role_policy(RoleName=name, PolicyName=policy_name, PolicyDocument=POLICY)
        return name

    def profile(self, name: str, role: str, tags: Tags, **more: str) -> str:
        self.iam.create_instance_profile(InstanceProfileName=name, Tags=listed(tags), **more)
        self.iam.add_role_to_instance_profile(InstanceProfileName=name, RoleName=role)
        return name

    def machine(self, subnet: str, groups: list[str], profile: str, tags: dict[str, Tags]) -> Json:
        """`tags` has those of the instance and of its parts, by resource type."""
        return dict(self.ec2.run_instances(
            ImageId=RHCOS_AMI, InstanceType="m6i.xlarge", MinCount=1, MaxCount=1, SubnetId=subnet, SecurityGroupIds=groups,
            IamInstanceProfile={"Name": profile}, BlockDeviceMappings=ROOT_DISK,
            TagSpecifications=[{"ResourceType": kind, "Tags": listed(some)} for kind, some in tags.items()])["Instances"][0])

    def balancer(self, name: str, kind: str, scheme: str, subnets: list[str], tags: Tags, **more: Any) -> Json:
        return dict(client("elbv2", self.region).create_load_balancer(
            Name=name, Type=kind, Scheme=scheme, Subnets=subnets, Tags=listed(tags), **more)["LoadBalancers"][0])

    def target_group(self, name: str, port: int, machines: list[Json], tags: Tags, protocol: str = "TCP", by: str = "instance") -> Json:
        """Returns the action that forwards to it."""
        elbv2 = client("elbv2", self.region)
        arn = elbv2.create_target_group(Name=name, Protocol=protocol, Port=port, VpcId=self.vpc, TargetType=by,
                                        Tags=listed(tags))["TargetGroups"][0]["TargetGroupArn"]
        elbv2.register_targets(TargetGroupArn=arn, Targets=[{"Id": m["InstanceId" if by == "instance" else "PrivateIpAddress"]} for m in machines])
        return {"Type": "forward", "TargetGroupArn": arn}

    def listener(self, balancer: Json, port: int, action: Json, tags: Tags, protocol: str = "TCP") -> str:
        return str(client("elbv2", self.region).create_listener(
            LoadBalancerArn=balancer["LoadBalancerArn"], Protocol=protocol, Port=port, DefaultActions=[action],
            **({"Tags": listed(tags)} if tags else {}))["Listeners"][0]["ListenerArn"])

    def classic_balancer(self, name: str, group: str, machines: list[Json], tags: Tags) -> Json:
        elb = client("elb", self.region)
        dns = elb.create_load_balancer(
            LoadBalancerName=name, Subnets=self.public, SecurityGroups=[group], Tags=listed(tags),
            Listeners=[{"Protocol": "TCP", "LoadBalancerPort": port, "InstancePort": 30000 + port} for port in (80, 443)])["DNSName"]
        if machines:
            elb.register_instances_with_load_balancer(LoadBalancerName=name, Instances=[{"InstanceId": m["InstanceId"]} for m in machines])
        return {"DNSName": dns, "CanonicalHostedZoneId": "Z35SXDOTRQ7X7K"}

    def bucket(self, name: str, tags: Tags, keys: list[str]) -> None:
        s3 = client("s3", self.region)
        s3.create_bucket(Bucket=name, **({} if self.region == "us-east-1" else {"CreateBucketConfiguration": {"LocationConstraint": self.region}}))
        if tags:
            s3.put_bucket_tagging(Bucket=name, Tagging={"TagSet": listed(tags)})
        for key in keys:
            s3.put_object(Bucket=name, Key=key, Body=key.encode())

    def file_system(self, group: str, tags: Tags) -> str:
        efs = client("efs", self.region)
        system: str = efs.create_file_system(Encrypted=True, PerformanceMode="generalPurpose", Tags=listed(tags))["FileSystemId"]
        for subnet in self.private:
            efs.create_mount_target(FileSystemId=system, SubnetId=subnet, SecurityGroups=[group])
        return system

    def public_zone(self) -> str:
        """The base domain's, which the first to ask creates."""
        found = [z["Id"] for z in items(self.route53, "list_hosted_zones", "HostedZones")
                 if z["Name"] == f"{self.base_domain}." and not z["Config"]["PrivateZone"]]
        return str(found[0] if found else self.route53.create_hosted_zone(
            Name=f"{self.base_domain}.", CallerReference=f"public-{uuid.uuid4()}")["HostedZone"]["Id"])

    def create_private_zone(self, domain: str, reference: str, comment: str, tags: Tags) -> str:
        zone: str = self.route53.create_hosted_zone(Name=f"{domain}.", CallerReference=reference, VPC={"VPCRegion": self.region, "VPCId": self.vpc},
                                                    HostedZoneConfig={"PrivateZone": True, "Comment": comment})["HostedZone"]["Id"]
        self.tag_zone(zone, tags)
        return zone

    def tag_zone(self, zone: str, tags: Tags) -> None:
        self.route53.change_tags_for_resource(ResourceType="hostedzone", ResourceId=zone.split("/")[-1], AddTags=listed(tags))

    def records(self, zone: str, *records: Json) -> None:
        self.route53.change_resource_record_sets(HostedZoneId=zone, ChangeBatch={
            "Changes": [{"Action": "CREATE", "ResourceRecordSet": record} for record in records]})


class Cluster(Site):
    """Each creator leaves here the IDs that later ones need."""

    def __init__(self, infra_id: str, name: str, region: str, zones: int, base_domain: str) -> None:
        super().__init__(region, zones, base_domain)
        self.id, self.name, self.domain, self.uuid = infra_id, name, f"{name}.{base_domain}", str(uuid.uuid4())
        self.key = f"kubernetes.io/cluster/{infra_id}"
        self.owned = {self.key: "owned"}
        self.apps = f"\\052.apps.{self.domain}"  # how Route 53 lists *.apps
        self.private_zone = self.worker_profile = self.worker_role = self.user_file_system = ""
        self.groups: dict[str, str] = {}  # by Cluster API's role, and "user"
        self.workers: list[Json] = []
        self.firewalls: list[str] = []  # the workers' groups that controllers open to their load balancers
        self.router: Json = {}
        self.ingress: Json = {}

    def metadata(self) -> Json:
        identifier = [self.owned, {"openshiftClusterID": self.uuid}, {f"{CAPA}/cluster/{self.id}": "owned"}]
        return {"clusterName": self.name, "clusterID": self.uuid, "infraID": self.id,
                "aws": {"region": self.region, "identifier": identifier, "clusterDomain": self.domain},
                "featureSet": "", "customFeatureSet": None}
