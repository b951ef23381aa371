.PHONY: build lint test

build: node_modules
	npm run build

lint: node_modules
	npm run lint

test: node_modules
	test/rigs/packages.sh install
	npm test

node_modules: package-lock.json
	npm ci --ignore-scripts
	touch node_modules
