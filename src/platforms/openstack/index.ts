import { Failure } from "../../engine/errors.js";

export function connect(): never {
  throw new Failure("InvalidInput", "The platform openstack is not supported.");
}

export const survey = connect;
