from memtui.cli.main import main

raise SystemExit(main())
