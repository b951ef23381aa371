.PHONY: bench build demo generate image lint release test unit

build: node_modules
	npm run build

demo: build
	scripts/demo.sh

IMAGE ?= teardown:$(shell node -p 'require("./package.json").version')
BUILDER ?= docker

image:
	$(BUILDER) build --tag $(IMAGE) .

# BUNDLE_FLAGS are further flags of the operator, for the OLM bundle.
release: node_modules
	node scripts/release.js '$(IMAGE)' '$(BUNDLE_FLAGS)'

generate: node_modules
	node scripts/generate.js

lint: node_modules
	npm run lint

# These wait for no server, so more workers than cores would not pay.
unit: node_modules
	npm test -- --selectProjects unit --maxWorkers 100%

test: node_modules
	test/rigs/packages.sh install & nice npm test; status=$$?; wait; exit $$status

# CASE=aws runs only the benchmarks whose names start so.
bench: node_modules
	node scripts/bench.js $(CASE)

node_modules: package-lock.json
	npm ci --ignore-scripts
	touch node_modules
