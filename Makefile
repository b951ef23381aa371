.PHONY: bench build lint test

build: node_modules
	npm run build

generate: node_modules
	node scripts/generate.js

lint: node_modules
	npm run lint

test: node_modules
	test/rigs/packages.sh install
	npm test

# CASE=aws runs only the benchmarks whose names start so.
bench: node_modules
	node scripts/bench.js $(CASE)

node_modules: package-lock.json
	npm ci --ignore-scripts
	touch node_modules
