from dronesim.cli.main import main

main()
